import json

import pytest

from mgcrs_data.corpus import Act, Turn
from mgcrs_data.errors import DataError
from mgcrs_data.formats import convert


@pytest.fixture
def read(write):
    def texts(content):
        corpus = convert("auto", write("a.txt", content))
        assert all(turn.speaker == ("user", "bot")[n % 2] for d in corpus for n, turn in enumerate(d.turns))
        return [[turn.text for turn in dialogue.turns] for dialogue in corpus]

    return texts


@pytest.mark.parametrize(
    "form",
    [
        "{}: {}\n",
        "{}: {}\n\n",
        "{}: {}\n\n---\n\n",
        "**{}:** {}\n",
        "**{}**: {}\n",
        "**{}: {}**\n",
        "- **{}:** {}\n",
        "> {}: {}\n",
        "12. {}: {}\n",
        "(3) {}：{}\n",
        "4\t{}: {}\n",
        "【{}】{}\n",
        "[{}]: {}\n",
        "{}:\n{}\n\n",
        "### {}\n\n{}\n\n",
        "**{}**\n{}\n",
        "[10:00] {}: {}\n",
        "{} (10:00): {}\n\n",
        "{}\n{}\n",
        "[10:00]\n{}: {}\n",
        "10:00:01 {}\n{}\n",
        "2024-01-05 10:00:01,123 [{}] {}\n",
        "2024-01-05 10:00:01 - {} - {}\n",
        "2024-01-05T10:00:01Z {}: {}\n",
    ],
)
def test_marks_numbers_and_times_are_no_part_of_a_turn(read, form):
    turns = [("User", "Seen *Up*?"), ("Bot", "At 8:30"), ("User", "Fine")]
    assert read("".join(form.format(*turn) for turn in turns)) == [[text for _, text in turns]]


@pytest.mark.parametrize(
    ("form", "between"),
    [
        ("{}: {}\n", "\n"),
        ("{}: {}\n", "-----\n"),
        ("{}: {}\n", "\nSongs\n"),
        ("{}: {}\n", "\nTopic: songs\n\n"),
        ("{}: {}\n", "## Songs\n"),
        ("{}: {}\n", "对话二\n"),
        ("{}: {}\n", "Conversation 2: songs\n"),
        ("{}: {}\n", "=== Songs ===\n"),
        ("{}: {}\n\n", "\n"),
        ("{}: {}\n\n", "---\n\n"),
        ("{}: {}\n\n", "# Dialogue 2\n\n"),
        ("[10:00] {}: {}\n", "\n"),
        ("[10:00] {}: {}\n", "-----\n"),
        ("[10:00] {}: {}\n", "# Dialogue 2\n"),
    ],
)
def test_a_wider_gap_or_a_title_starts_a_dialogue(read, form, between):
    dialogue = form.format("User", "a") + form.format("Bot", "b")
    assert read(dialogue + between + dialogue) == [["a", "b"], ["a", "b"]]


@pytest.mark.parametrize(
    "more",
    [
        "#1 Up\n#2 Coco",
        "# 1 Up\n# 2 Coco",
        "Here\n| question | answer |\n| --- | --- |",
        "1. Up: a comedy\n2. Coco",
        "\nBoth are short.",
        "\n## Comedies\n\n- Up: 96 minutes",
        "See https://example.org/up",
    ],
)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_lines_without_a_speaker_stay_in_their_turn(read, caplog, more, gap):
    assert read(gap.join(["User: a", f"Bot: Two:\n{more}", "User: c"])) == [["a", f"Two:\n{more}", "c"]]
    assert "continue the turn above" in caplog.text


def test_a_title_goes_to_extra_and_an_indented_line_continues(write):
    text = "对话一\nUsr: 几点了\nBot：8:30，\n  该走了\n \n\n他又问了一句。\n用户:Bot: 是谁\n"
    first, second = convert("auto", write("a.txt", text))
    assert first.turns == (Turn("user", "几点了"), Turn("bot", "8:30，\n该走了"))
    assert [json.loads(one.extra)["title"] for one in (first, second)] == ["对话一", "他又问了一句。"]
    assert second.turns == (Turn("user", "Bot: 是谁"),)


def test_a_line_may_hold_an_exchange_unless_the_next_line_answers_it(read):
    assert read("用户：a。机器人：b\nUser: c Assistant: d User: e\n") == [["a。", "b", "c", "d", "e"]]
    assert read("User: it said Bot: hi\nBot: Try Being Human: 2\n") == [
        ["it said Bot: hi", "Try Being Human: 2"]
    ]


def test_a_line_of_the_papers_figure_is_two_turns_of_its_type(write):
    (dialogue,) = convert("mixedfs", write("a.txt", "Persona chat\tUsr: 我看过了 Bot: 阿凡达呢\n"))
    acts = (Act("persona"),)
    assert dialogue.turns == (Turn("user", "我看过了", acts=acts), Turn("bot", "阿凡达呢", acts=acts))


def test_a_prompt_is_the_situation(write):
    (dialogue,) = convert("auto", write("a.txt", "System: Be brief.\n\nUser: a\nAssistant: b\n"))
    assert (dialogue.situation, len(dialogue.turns)) == ("Be brief.", 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Usr: a\nBto: b\n", "line 2: the speaker 'Bto' is neither"),
        ("A: a\nB: b\nA: c\n", r"line 1 \(2 turns in all\): the speaker 'A'.*--label"),
        ("Usr: a\nBot: b\nUsr c\n", "line 3: 'Usr c' has no colon"),
        ("Usr: a\n\nb\n", "line 3: the line stands alone"),
    ],
)
def test_an_ambiguous_transcript_is_refused(write, text, message):
    with pytest.raises(DataError, match=message):
        convert("auto", write("a.txt", text))
