import json

import pytest
from builders import dialogue

from mgcrs_data.corpus import Act, Corpus, ProfileEntry, Triple, Turn
from mgcrs_data.errors import DataError
from mgcrs_data.formats import convert, export

ASK, ANSWER = {"role": "user", "content": "Any film?"}, {"role": "assistant", "content": "Try Up."}
PROMPT = {"role": "system", "content": "You suggest films."}
SPOKEN = [("user", "Any film?"), ("bot", "Try Up.")]


def spoken(chat):
    return [(turn.speaker, turn.text) for turn in chat.turns]


def exported(dialogues, path):
    export(Corpus.from_dialogues(dialogues), "messages", path)
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.mark.parametrize(
    "name", ["system_prompt.jsonl", "openai_parts.jsonl", "openai_tool.jsonl", "sharegpt.json"]
)
def test_the_shared_cases_are_a_user_turn_and_a_bot_turn(shared, name):
    (chat,) = convert("auto", shared.parent / "cases/dialogues" / name)
    assert (chat.corpus, [turn.speaker for turn in chat.turns]) == ("messages", ["user", "bot"])


@pytest.mark.parametrize(
    "record",
    [
        {"messages": [PROMPT, ASK, ANSWER], "name": "KdConv has this key too"},
        {"conversation": [PROMPT | {"role": "Developer"}, ASK | {"type": "message"}, ANSWER]},
        {"system": [{"type": "text", "text": "You suggest films."}], "messages": [ASK, ANSWER]},
        {
            "conversations": [
                {"from": f, "value": m["content"]}
                for f, m in (("system", PROMPT), ("human", ASK), ("gpt", ANSWER))
            ]
        },
        {"messages": [PROMPT, ASK | {"content": [{"type": "input_text", "text": "Any film?"}]}, ANSWER]},
        {"messages": [PROMPT, ASK, {"role": "assistant", "content": None, "refusal": "Try Up."}]},
        [PROMPT, ASK, ANSWER],
    ],
)
@pytest.mark.parametrize("form", ["lines", "array", "alone"])
def test_each_form_gives_the_same_turns_and_keeps_the_prompt_outside_them(write, record, form):
    texts = {
        "lines": f"{json.dumps(record)}\n" * 2,
        "array": json.dumps([record] * 2),
        "alone": json.dumps(record, indent=2),
    }
    chats = list(convert("auto", write("chats.json", texts[form])))
    assert len({chat.id for chat in chats}) == (1 if form == "alone" else 2)
    assert [(spoken(chat), chat.situation) for chat in chats] == [(SPOKEN, PROMPT["content"])] * len(chats)


@pytest.mark.parametrize(
    "between",
    [
        [
            {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
            {"role": "tool", "content": "Up"},
        ],
        [{"from": "function_call", "value": "search()"}, {"from": "observation", "value": "Up"}],
        [
            {"role": "assistant", "content": [{"type": "tool_use", "name": "search"}]},
            {"role": "user", "content": [{"type": "tool_result", "content": "Up"}]},
        ],
        [{"type": "function_call", "name": "search"}, {"type": "function_call_output", "output": "Up"}],
        [{"role": "system", "content": "Now say Up."}],
    ],
)
def test_tools_and_later_instructions_are_kept_where_no_task_sees_them(write, caplog, between):
    (chat,) = convert(
        "messages", write("a.jsonl", [{"id": 0, "messages": [ASK, *between, ANSWER], "tools": [1]}])
    )
    assert (chat.id, spoken(chat), chat.situation, caplog.text) == ("0", SPOKEN, None, "")
    assert json.loads(chat.extra) == {"messages": [{}, *between, {}], "tools": [1]}


def test_an_image_and_an_empty_message_are_kept_in_extra_and_named(write, caplog):
    image = {"type": "image_url", "image_url": {"url": "poster.png"}}
    ask = ASK | {"content": [image, {"type": "text", "text": "Any film?"}]}
    (chat,) = convert(
        "messages",
        write("a.jsonl", [{"id": "a", "split": "valid", "messages": [ask, ANSWER, ASK | {"content": ""}]}]),
    )
    assert (spoken(chat), chat.split) == (SPOKEN, "dev")
    assert json.loads(chat.extra)["messages"][0] == {"content": [image]}
    assert "1 dialogue has images, sound or files" in caplog.text
    assert "1 dialogue has an empty message" in caplog.text


@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        ([ASK | {"role": "narrator"}], "'narrator' is not a role"),
        ([{"content": "Hi"}], "no role"),
        ([ASK, {"role": "assistant", "body": "Hi"}], "no content; its fields are role, body"),
        ([PROMPT], "no turns"),
    ],
)
def test_a_broken_chat_names_its_line_and_cause(write, messages, cause):
    with pytest.raises(DataError, match=f"line 2: .*{cause}"):
        convert("messages", write("a.jsonl", [{"messages": [ASK, ANSWER]}, {"messages": messages}]))


def test_the_rows_of_several_chats_are_not_taken_for_one_chat(write):
    path = write("a.jsonl", [message | {"conversation_id": id_} for id_ in "ab" for message in (ASK, ANSWER)])
    with pytest.raises(DataError, match="`mgcrs convert mixedfs` reads it"):
        convert("messages", path)
    assert convert("auto", path).column("id") == ["a", "b"]


def test_an_export_reads_back_with_its_prompt(write, tmp_path):
    records = [{"messages": [PROMPT, ASK, ANSWER]}, {"messages": [ANSWER, ASK]}]
    assert exported(convert("auto", write("a.jsonl", records)), tmp_path / "b.jsonl") == records


def test_an_export_holds_the_words_and_what_is_known_at_the_start_and_nothing_else(tmp_path):
    hidden, fact = (ProfileEntry("姓名", "秘密"),), (Triple("秘密", "类型", "秘密"),)
    source = dialogue(
        "秘密",
        Turn("user", "饿了", "[1] 秘密", (Act("task", "秘密"),), (), fact, hidden),
        Turn("bot", "吃鱼"),
        Turn("bot", "好吗"),
        corpus="durecdial",
        situation="中午",
        profile=(
            ProfileEntry("同意的美食", "秘密"),
            ProfileEntry("喜欢的电影", "活着"),
            ProfileEntry("喜欢的电影", "归来"),
        ),
        bot_profile=(ProfileEntry("persona", "我爱做饭"),),
        knowledge=fact,
        extra='{"goal": "秘密"}',
    )
    messages = [
        {
            "role": "system",
            "content": "中午\n\n你的人设：\npersona: 我爱做饭\n\n用户画像：\n喜欢的电影: 活着; 归来",
        },
        {"role": "user", "content": "饿了"},
        {"role": "assistant", "content": "吃鱼\n好吗"},
    ]
    assert exported([source], tmp_path / "a.jsonl") == [{"messages": messages}]


@pytest.mark.parametrize("language", ["zh", "en"])
def test_no_prompt_of_durecdial_names_an_item_that_is_still_to_come(public, tmp_path, language):
    corpus = public("durecdial", f"durecdial2/{language}_dev.txt")
    offers = [
        item.name in record["messages"][0]["content"]
        for source, record in zip(corpus, exported(corpus, tmp_path / "a.jsonl"), strict=True)
        for turn in source.turns
        for item in turn.items
        if turn.acts[0].goal in ("美食推荐", "兴趣点推荐", "Food recommendation", "POI recommendation")
    ]
    assert offers == [False] * 128


def test_an_export_that_mixes_splits_says_so(tmp_path, caplog):
    exported([dialogue(split, "a", "b", split=split) for split in ("train", "test")], tmp_path / "a.jsonl")
    assert "export CORPUS@train" in caplog.text
