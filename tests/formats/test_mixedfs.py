import json
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mgcrs_data
from mgcrs_data.corpus import Act, Item, ProfileEntry, Triple, Turn, validate
from mgcrs_data.errors import DataError, UsageError
from mgcrs_data.files import limits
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
    sheet = write("a.csv", "no,person,text,line,kind\n7,A,gloss,你好,寒喧\n")
    records = write(
        "a.jsonl", [{"no": 7, "log": [{"person": "A", "text": "gloss", "line": "你好", "kind": "寒喧"}]}]
    )
    fields = [
        f"--field={pair}" for pair in ("id=no", "turns=log", "speaker=person", "text=line", "type=kind")
    ]
    for path in (sheet, records):
        command = "convert", "mixedfs", path, "-o", tmp_path / "c.parquet"
        assert "--field" in mgcrs(*command, status=1).stderr
        assert "--label" in mgcrs(*command, *fields, status=1).stderr
        mgcrs(*command, *fields, "--label", "A=user", "--label", "寒喧=chitchat")
        (dialogue,) = mgcrs_data.load(tmp_path / "c.parquet")
        assert (dialogue.id, dialogue.turns, "gloss" in dialogue.extra) == ("7", TURNS[:1], True)
    with pytest.raises(UsageError, match="'txt' is not a field"):
        convert("mixedfs", sheet, fields={"txt": "line"})


def said(corpus):
    return [[f"{turn.speaker}: {turn.text}" for turn in dialogue.turns] for dialogue in corpus]


CHAT = [{"speaker": "user", "text": "a"}, {"speaker": "bot", "text": "b"}]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,thread_id,sender,message\n1,x,customer,a\n2,x,agent,b\n"),
        ("a.csv", "dialogue_id,turn,speaker,text\n1,10.0,bot,b\nnan,9.0,user,a\n"),
        ("a.csv", "对话,轮次,讲话人,消息\n1,第2轮,客服,b\n1,第1轮,客户,a\n"),
        ("a.csv", "dialogue_id,speaker,text,type\n1,user,a,text\n1,bot,b,text\n"),
        ("a.csv", "dialogue_id,role,content\n1,system,Be brief.\n1,user,a\n1,assistant,b\n"),
        ("a.csv", "dialogue_id,role,content\n1,user,a\n1,system,b\n"),
        ("a.csv", "id,user,bot\n１,a,\n1.0,,b\n"),
        ("a.tsv", "回答\t问题\nb\ta\n"),
        ("a.txt", "chat ||| who ||| text\n1 ||| user ||| a\n1 ||| bot ||| b\n"),
        ("a.jsonl", [{"prompt": "a", "response": "b"}]),
        ("a.json", json.dumps([{"session_id": 7, "turn": 1 - n, **CHAT[1 - n]} for n in (0, 1)])),
        ("a.json", json.dumps({"data": [{"chat_id": 7, **turn} for turn in CHAT]})),
        ("a.json", json.dumps({"dialogues": [{"turns": CHAT}]}, indent=1)),
        ("a.json", json.dumps({"SNG01": {"turns": CHAT}})),
        ("a.json", json.dumps({"turns": CHAT})),
    ],
)
def test_other_shapes_of_sheets_and_records_give_the_same_turns(write, name, content):
    (dialogue,) = convert("auto", write(name, content))
    assert dialogue.turns == (Turn("user", "a"), Turn("bot", "b"))


def test_a_wrapper_gives_its_splits_and_its_other_fields_are_named(write, caplog, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 150)
    wrapper = {"version": "2", "train": [{"id": 1, "turns": CHAT}], "valid": [{"id": 2, "turns": CHAT}]}
    assert convert("auto", write("a.json", json.dumps(wrapper))).column("split") == ["train", "dev"]
    assert caplog.text.count("the fields version of") == 1


def test_a_row_of_one_exchange_gives_its_items_to_the_bot(write):
    (dialogue,) = convert("mixedfs", write("a.csv", "user,bot,type,items\na,b,rec,Up\n"))
    assert [(turn.acts, turn.items) for turn in dialogue.turns] == [
        ((Act("recommendation"),), ()),
        ((Act("recommendation"),), (Item("Up", "Up"),)),
    ]


def test_ids_that_number_the_rows_are_refused(write):
    with pytest.raises(DataError, match=r"no two rows have the same id.*--field id="):
        convert("auto", write("a.csv", "id,ticket,speaker,text\n1,x,user,a\n2,x,bot,b\n3,y,user,c\n"))


@pytest.mark.parametrize("cell", ["['导演', '类型']", "('导演', '类型')", "['导演' '类型']", "导演；类型"])
def test_a_list_is_read_as_python_writes_it(write, cell):
    (dialogue,) = convert("mixedfs", write("a.csv", f'{HEADER}1,bot,b,qa,x,"{cell}"\n'))
    assert dialogue.turns[0].acts[0].attributes == ("导演", "类型")


@pytest.mark.parametrize("word", ["无", "N/A", " null", "NaN", "-"])
def test_a_word_for_nothing_is_no_label_but_stays_text(write, word):
    sheet = write("a.csv", f"{HEADER.strip()},items,split\n1,user,{word},qa" + f",{word}" * 4 + "\n")
    turn = {"speaker": "user", "text": word.strip(), "type": "qa", "topic": word, "items": word}
    for path in (sheet, write("a.jsonl", [{"turns": [turn]}])):
        assert next(iter(convert("mixedfs", path))).turns == (Turn("user", word.strip(), acts=(Act("qa"),)),)


def test_a_language_is_stored_by_its_code(write):
    records = [{"language": name, "turns": CHAT} for name in ("zh_TW", "简体中文", "en-GB", "English", "fr")]
    assert convert("auto", write("a.jsonl", records)).column("language") == ["zh", "zh", "en", "en", "fr"]


def test_files_and_sheets_that_each_count_from_one_give_distinct_ids(write, tmp_path):
    book = openpyxl.Workbook()
    for name in ("films", "songs"):
        book.create_sheet(name).append(["dialogue_id", "speaker", "text"])
        book[name].append([1, "user", name])
    book.save(tmp_path / "a.xlsx")
    write("b.csv", HEADER + "1,user,b\n")
    write("more/b.csv", HEADER + "1,user,c\n")
    assert convert("auto", tmp_path).column("id") == ["1", "songs:1", "b:1", "b:1-2"]


def test_each_unknown_label_is_named_once(write):
    turns = [("Client", "hello"), ("Clerk", "hello"), ("Clerk", "recommend"), ("Client", "pay")] * 3
    sheet = "Chat,Who,Message,Intent,Film\n" + "".join(f"1,{who},a,{what},Up\n" for who, what in turns)
    record = {"turns": [{"speaker": who, "text": "a", "type": what, "topic": "Up"} for who, what in turns]}
    for path in (write("a.csv", sheet), write("a.jsonl", [record] * 2)):
        with pytest.raises(DataError, match="has 3 faults") as refusal:
            convert("auto", path)
        assert [str(refusal.value).count(f"'{name}'") for name in ("Clerk", "hello", "pay")] == [1, 1, 1]
        corpus = convert("auto", path, labels={"Clerk": "bot", "hello": "chitchat", "pay": "task"})
        assert next(iter(corpus)).turns[3] == Turn("user", "a", acts=(Act("task", "Up"),))


def test_the_labels_of_a_file_that_is_passed_over_are_no_faults(write, tmp_path, caplog):
    write("a.jsonl", [{"turns": CHAT}])
    write("b.jsonl", [{"messages": [{"role": role, "content": "a"} for role in ("tool", "assistant")]}])
    assert len(convert("mixedfs", tmp_path)) == 1
    assert "`mgcrs convert messages` reads it" in caplog.text


def test_a_column_of_intents_that_are_no_types_goes_to_extra(write):
    (dialogue,) = convert("auto", write("a.csv", "dialogue_id,speaker,text,intent\n1,user,a,refund\n"))
    assert json.loads(dialogue.extra) == {"turns": [{"intent": "refund"}]}


@pytest.mark.parametrize(
    ("more", "format_"),
    [
        ({}, "messages"),
        ({"type": "text"}, "messages"),
        ({"type": "qa"}, "mixedfs"),
        ({"items": "x"}, "mixedfs"),
    ],
)
def test_a_chat_with_labels_of_its_own_is_mixedfs_and_a_prompt_is_no_turn(write, tmp_path, more, format_):
    roles = {"system": "Be brief.", "user": "a", "assistant": "b"}
    record = {"messages": [{"role": role, "content": text, **more} for role, text in roles.items()]}
    done = convert_to_file("auto", write("a.jsonl", [record]), tmp_path / "c.parquet")
    corpus = mgcrs_data.load(tmp_path / "c.parquet")
    assert (done.formats, said(corpus)) == ([format_], [["user: a", "bot: b"]])
    assert corpus.column("situation") == ["Be brief."]


def test_text_that_could_be_in_two_encodings_is_pointed_out(write, mgcrs, tmp_path):
    command = "convert", "auto", write("a.csv", f"{HEADER}1,user,一些\n".encode("gbk")), "-o", tmp_path / "c"
    assert "--encoding" in mgcrs(*command).stderr
    mgcrs(*command, "--encoding", "gbk", "--separator", ",")
    assert said(mgcrs_data.load(tmp_path / "c")) == [["user: 一些"]]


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
    "[1/2/24, 10:00] ",
    "Ann 10:00",
    "**",
    "=" * 40,
    "<a> ",
]


@pytest.mark.parametrize("name", ["fuzz.txt", "fuzz.csv"])
@given(st.sampled_from(["", "Usr: a\n", HEADER]), st.lists(st.sampled_from(_PIECES) | st.text(max_size=2)))
def test_any_text_gives_a_corpus_or_a_clear_error(tmp_path_factory, name, start, pieces):
    (path := tmp_path_factory.getbasetemp() / name).write_bytes((start + "".join(pieces)).encode())
    try:
        assert all(dialogue.turns for dialogue in convert("mixedfs", path))
    except DataError as error:
        assert name in str(error)  # noqa: PT017
