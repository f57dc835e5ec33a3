import json
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mgcrs_data
from mgcrs_data.corpus import Act, Item, ProfileEntry, Triple, Turn, validate
from mgcrs_data.errors import DataError, UsageError
from mgcrs_data.formats import convert, convert_to_file

TURNS = (
    Turn("user", "你好", acts=(Act("chitchat"),)),
    Turn("bot", "看《阿凡达》吧", acts=(Act("recommendation", "阿凡达", ("导演", "类型")),)),
)
HEADER = "dialogue_id,speaker,text,type,topic,attributes\n"


def test_the_sample_converts_whole():
    path = Path(mgcrs_data.__file__).parent / "sample" / "dialogues.jsonl"
    corpus = convert("mixedfs", path)
    raw = [json.loads(line) for line in path.read_text().splitlines()]
    assert [[t.text for t in d.turns] for d in corpus] == [[t["text"] for t in r["turns"]] for r in raw]
    assert set(corpus.column("extra")) == {"{}"}
    assert not validate(corpus).errors
    first = next(iter(corpus))
    assert first.turns[2].profile_updates == (ProfileEntry("喜欢的类型", "剧情"),)
    assert first.turns[3].items == (Item("霸王别姬", "霸王别姬"),)
    assert first.turns[3].knowledge[0] == Triple("霸王别姬", "主演", "张国荣")


@pytest.mark.parametrize("format_", ["mixedfs", "auto"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", HEADER + "1,user,你好,chitchat,,\n1,bot,看《阿凡达》吧,recommendation,阿凡达,导演|类型\n"),
        ("a.csv", HEADER + '1,Usr, 你好 ,Chit chat\n\n,BOT,看《阿凡达》吧,Recommend,阿凡达,"导演, 类型"\n'),
        (
            "a.txt",
            "标注表\n对话编号\t轮次\t说话人\t内容\t对话类型\t话题\t属性\n"
            "1\t2\t机器人\t看《阿凡达》吧\t推荐\t阿凡达\t导演、类型\n"
            "1\t1\t用户\t你好\t闲聊\t\t\n".encode("utf-16"),
        ),
        (
            "a.json",
            '{\n "id": 1, "turns": [{"speaker": "Usr", "text": "你好", "type": "闲聊"},'
            '{"role": "assistant",\n'
            '"content": "看《阿凡达》吧", "type": "rec",'
            '"topic": "阿凡达", "attributes": ["导演", "类型"]}]}',
        ),
    ],
    ids=["csv", "typed csv", "sorted unicode text", "json"],
)
def test_every_form_and_spelling_gives_the_same_dialogue(write, format_, name, content):
    (dialogue,) = convert(format_, write(name, content))
    assert (dialogue.id, dialogue.corpus, dialogue.language, dialogue.extra) == ("1", "mixedfs", "zh", "{}")
    assert dialogue.turns == TURNS


def test_rows_of_one_dialogue_need_not_be_together(write, caplog):
    corpus = convert("mixedfs", write("a.csv", HEADER + "1,user,a\n2,user,b\n1,bot,c\n2,bot,d\n"))
    assert [[turn.text for turn in dialogue.turns] for dialogue in corpus] == [["a", "c"], ["b", "d"]]
    assert "2 dialogues have rows that stand apart" in caplog.text


def test_the_sheets_of_a_workbook_name_their_splits(tmp_path):
    book = openpyxl.Workbook()
    for number, name in enumerate(["Train", "测试集"]):
        sheet = book.create_sheet(name)
        sheet.append(["dialogue_id", "speaker", "text"])
        sheet.append([number, "user", 2024])
    book.save(tmp_path / "a.xlsx")
    found = [(d.id, d.split, d.turns[0].text) for d in convert("auto", tmp_path)]
    assert found == [("0", "train", "2024"), ("1", "test", "2024")]


def test_a_broken_row_takes_its_whole_dialogue_with_it(write, tmp_path):
    rows = "1,user,a\n1,bot,b,qa,,,stray\n2,user,c\n3,who,d\n3,bot,e,gossip\n3,user,f\n"
    done = convert_to_file(
        "mixedfs", write("a.csv", HEADER + rows), tmp_path / "c.parquet", skip_invalid=True
    )
    assert mgcrs_data.load(tmp_path / "c.parquet").column("id") == ["2"]
    assert [skipped.line for skipped in done.skipped] == [3, 5, 6]
    assert all(f'"{text}"' in done.skipped[1].record for text in "def")


def test_unknown_fields_and_labels_without_a_type_go_to_extra(write, caplog):
    turns = [{"speaker": "user", "text": "Hi"}, {"speaker": "bot", "text": "Yes", "mood": 1, "topic": "x"}]
    (dialogue,) = convert("mixedfs", write("a.jsonl", [{"batch": 3, "turns": turns}]))
    assert json.loads(dialogue.extra) == {"batch": 3, "turns": [{}, {"mood": 1, "topic": "x"}]}
    assert (dialogue.language, dialogue.turns[1].acts) == ("en", ())
    assert "no type" in caplog.text


def test_other_names_can_be_mapped(write, mgcrs, tmp_path):
    sheet = write("a.csv", "no,who,text,line,kind\n7,A,gloss,你好,寒喧\n")
    records = write(
        "a.jsonl", [{"no": 7, "log": [{"who": "A", "text": "gloss", "line": "你好", "kind": "寒喧"}]}]
    )
    fields = [f"--field={pair}" for pair in ("id=no", "turns=log", "speaker=who", "text=line", "type=kind")]
    for path in (sheet, records):
        command = "convert", "mixedfs", path, "-o", tmp_path / "c.parquet"
        assert "--field" in mgcrs(*command, status=1).stderr
        assert "--label" in mgcrs(*command, *fields, status=1).stderr
        mgcrs(*command, *fields, "--label", "A=user", "--label", "寒喧=chitchat")
        (dialogue,) = mgcrs_data.load(tmp_path / "c.parquet")
        assert (dialogue.id, dialogue.turns, "gloss" in dialogue.extra) == ("7", TURNS[:1], True)
    with pytest.raises(UsageError, match="'txt' is not a field"):
        convert("mixedfs", sheet, fields={"txt": "line"})


def test_a_transcript_is_split_at_blank_lines(write):
    text = "对话一\nUsr: 几点了\nBot：8:30，\n  该走了\n \n\n用户:Bot: 是谁\n"
    first, second = convert("auto", write("a.txt", text))
    assert first.turns == (Turn("user", "几点了"), Turn("bot", "8:30，\n该走了"))
    assert json.loads(first.extra) == {"title": "对话一"}
    assert second.turns == (Turn("user", "Bot: 是谁"),)


def test_a_line_of_the_papers_figure_is_two_turns_of_its_type(write):
    (dialogue,) = convert("mixedfs", write("a.txt", "Persona chat\tUsr: 我看过了 Bot: 阿凡达呢\n"))
    acts = (Act("persona"),)
    assert dialogue.turns == (Turn("user", "我看过了", acts=acts), Turn("bot", "阿凡达呢", acts=acts))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Usr: a\nBto: b\n", "line 2: 'Bto: b' does not begin with Usr: or Bot:"),
        ("Usr: a\nb\n", "line 2: 'b' does not begin"),
        ("Usr: a\n\nb\n", "line 3: the line stands alone"),
        ("Usr: a\n\nBot: b\n\n" * 2, "a blank line after every turn"),
    ],
)
def test_an_ambiguous_transcript_is_refused(write, text, message):
    with pytest.raises(DataError, match=message):
        convert("mixedfs", write("a.txt", text))


_PIECES = [
    "Usr:",
    "Bot：",
    "闲聊\t",
    "\n",
    "\n\n",
    "\r",
    " ",
    "|",
    "#",
    "---",
    "好",
    ":",
    ",",
    '"',
    "{",
    "[",
    HEADER,
]


@pytest.mark.parametrize("name", ["fuzz.txt", "fuzz.csv"])
@given(st.sampled_from(["", "Usr: a\n", HEADER]), st.lists(st.sampled_from(_PIECES) | st.text(max_size=2)))
def test_any_text_gives_a_corpus_or_a_clear_error(tmp_path_factory, name, start, pieces):
    (path := tmp_path_factory.getbasetemp() / name).write_bytes((start + "".join(pieces)).encode())
    try:
        assert all(dialogue.turns for dialogue in convert("mixedfs", path))
    except DataError as error:
        assert name in str(error)  # noqa: PT017
