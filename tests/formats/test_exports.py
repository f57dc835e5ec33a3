import ast
import io
import json
import runpy
import zipfile
from itertools import islice

import duckdb
import openpyxl
import pandas as pd
import pytest
from builders import dialogue, dialogues
from hypothesis import example, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from openpyxl.utils.escape import unescape

from mgcrs_data.corpus import Act, Corpus, Item, Turn
from mgcrs_data.errors import DataError, UsageError
from mgcrs_data.files import write_xlsx
from mgcrs_data.formats import EXPORTS, convert, export

SAMPLES = [
    ("durecdial", "durecdial2/zh_dev.txt"),
    ("durecdial", "durecdial2/en_dev.txt"),
    ("tgredial", "tgredial-original"),
    ("kdconv", "kdconv"),
    ("risawoz", "risawoz"),
    ("dulemon", "dulemon"),
    ("redial", "redial"),
    ("inspired", "inspired"),
]
AWKWARD = dialogue(
    "007",
    "=1+1",
    Turn("bot", ' \'=a,"b"\n\nUsr: c ', acts=(Act("qa", "-1", ("a, b", "c|d"), None, "model"), Act("task"))),
    Turn("bot", "@x", items=(Item("1", "甲|乙"),)),
)


@pytest.fixture(scope="module")
def mixed(public):
    return Corpus.from_dialogues([AWKWARD, *(d for sample in SAMPLES for d in islice(public(*sample), 15))])


def test_json_lines_give_back_the_same_file_with_its_catalogue(public, mgcrs, tmp_path):
    public("tgredial", "tgredial-original").save(before := tmp_path / "before.parquet")
    mgcrs("export", before, "--format", "jsonl", "-o", lines := tmp_path / "test.jsonl")
    mgcrs("convert", "auto", lines, "-o", after := tmp_path / "after.parquet")
    assert len(lines.read_text().splitlines()) == 757
    assert after.read_bytes() == before.read_bytes()


@settings(max_examples=20)
@given(st.lists(dialogues, min_size=1, max_size=3))
def test_any_dialogues_survive_json_lines(tmp_path_factory, written):
    written = [*written, dialogue("a", "b\u2028c\x85")]
    export(Corpus.from_dialogues(written), "jsonl", path := tmp_path_factory.getbasetemp() / "dev.jsonl")
    assert len(path.read_text().splitlines()) == len(written)
    assert list(convert("jsonl", path)) == written


@pytest.mark.parametrize("format_", ["csv", "xlsx"])
def test_a_sheet_keeps_all_but_raw_text_and_extra(mixed, tmp_path, format_):
    export(mixed, format_, path := tmp_path / f"test.{format_}")
    kept = [replace(d, extra="{}", turns=tuple(replace(t, raw_text=None) for t in d.turns)) for d in mixed]
    assert list(convert("mixedfs", path)) == kept


def test_an_edited_workbook_gives_its_edits_and_keeps_the_rest(tmp_path):
    export(Corpus.from_dialogues([AWKWARD]), "xlsx", path := tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(path)
    assert (book.active["D2"].value, book.active["D2"].data_type) == ("=1+1", "s")
    book.active["D4"], book.active["E4"] = "改了", "闲聊"
    book.active.append([None, None, "user", "新的一行"])
    book.save(path)
    (edited,) = convert("mixedfs", path)
    changed = replace(AWKWARD.turns[2], text="改了", acts=(Act("chitchat"),))
    assert edited.turns == (*AWKWARD.turns[:2], changed, Turn("user", "新的一行"))


def test_a_sheet_would_merge_dialogues_of_one_id(tmp_path):
    with pytest.raises(DataError, match="two dialogues have the id 007"):
        export(Corpus.from_dialogues([AWKWARD] * 2), "csv", tmp_path / "a.csv")
    assert not list(tmp_path.iterdir())


def test_a_transcript_keeps_speakers_and_text(mixed, tmp_path):
    def spoken(corpus):
        return [[(turn.speaker, turn.text.strip()) for turn in d.turns] for d in corpus]

    export(mixed, "transcript", path := tmp_path / "a.txt")
    assert spoken(convert("auto", path)) == spoken(mixed)


@pytest.mark.parametrize("sample", SAMPLES[::2], ids=lambda sample: sample[0])
def test_unimind_files_are_python_literals_and_read_back(public, tmp_path, sample):
    def labels(corpus):
        turns = ((d, turn) for d in corpus for turn in d.turns)
        return [
            (
                d.id,
                d.corpus,
                t.text,
                [(a.type, a.goal, a.topic) for a in t.acts],
                [item.name for item in t.items],
            )
            for d, t in turns
        ]

    corpus = Corpus.from_dialogues(islice(public(*sample), 50))
    export(corpus, "unimind", folder := tmp_path / "unimind")
    names = [line.split("\t")[0] for line in (folder / "item2id.txt").read_text().splitlines()]
    (path,) = folder.glob("*.jsonl")
    turns = [
        turn for line in path.read_text().splitlines() for turn in ast.literal_eval(line)["conversation"]
    ]
    # Their batches have room for one item a turn.
    assert max(len(turn["item_id"]) for turn in turns) == 1
    assert [names[n] for turn in turns for n in turn["item_id"]] == [
        n for turn in turns for n in turn["item"]
    ]
    assert labels(convert("unimind", folder)) == labels(corpus)


def test_unimind_files_hold_what_its_scorer_and_its_pipeline_look_up(public, tmp_path):
    export(
        corpus := public("durecdial", "durecdial2/zh_dev.txt"), "unimind", folder := tmp_path / "durecdial"
    )
    goals = dict(line.split("\t") for line in (folder / "goal2id.txt").read_text().splitlines())
    assert sorted(map(int, goals.values())) == list(range(19))
    facts = 0
    for record in map(ast.literal_eval, (folder / "dev.jsonl").read_text().splitlines()):
        known = record["knowledge"]["knowledge"]
        texts = {f"{s}，{relation}，{o}" for s in known for relation in known[s] for o in known[s][relation]}
        assert {text for turn in record["conversation"] for text in turn["know_text"]} == texts
        assert {goal for turn in record["conversation"] for goal in turn["goal"]} <= goals.keys()
        facts += len(texts)
    assert facts > len(corpus)
    # With their keys, the entries that hold the answers stay hidden from tasks.
    assert [d.profile for d in convert("auto", folder)] == [d.profile for d in corpus]


def test_a_convlab_folder_names_its_dataset_and_has_the_script_that_the_checker_runs(
    public, tmp_path, caplog
):
    corpus = Corpus.from_dialogues(islice(public("redial", "redial"), 12))
    export(corpus, "convlab", folder := tmp_path / "films")
    examples = json.loads((folder / "dummy_data.json").read_text())
    assert (examples[0]["dataset"], examples[0]["dialogue_id"]) == ("films", "films-validation-0")
    offer = {
        "intent": "recommendation",
        "domain": "recommendation",
        "slot": "item",
        "value": "Man on Wire (2008)",
    }
    assert examples[0]["turns"][3]["dialogue_acts"]["non-categorical"] == [offer]
    assert (examples[0]["domains"], caplog.text) == (["recommendation"], "")
    (folder / "dummy_data.json").unlink()
    runpy.run_path(folder / "preprocess.py")["preprocess"]()
    assert json.loads((folder / "dummy_data.json").read_text()) == examples
    export(corpus, "convlab", tmp_path / "my-films")
    assert "my-films to my_films" in caplog.text


def test_convlab_dialogues_follow_the_unified_format_and_their_ontology(mixed, tmp_path):
    export(mixed, "convlab", folder := tmp_path / "mixed")
    with zipfile.ZipFile(folder / "data.zip") as archive:
        found, ontology = (
            json.loads(archive.read(f"data/{name}.json")) for name in ("dialogues", "ontology")
        )
    assert json.loads((folder / "dummy_data.json").read_text()) == found[:10]
    assert [d["original_id"] for d in found] == mixed.column("id")
    assert [d["dialogue_id"] for d in found[:3]] == [
        "mixed-unsplit-0",
        "mixed-validation-0",
        "mixed-validation-1",
    ]
    assert [turn["speaker"] for turn in found[0]["turns"]] == ["user", "system"]
    known = {kind: list(map(ast.literal_eval, acts)) for kind, acts in ontology["dialogue_acts"].items()}
    for d in found:
        for number, turn in enumerate(d["turns"]):
            assert turn["utt_idx"] == number
            assert ("state" in turn, "db_results" in turn) == (
                turn["speaker"] == "user",
                turn["speaker"] != "user",
            )
            for kind, act in ((kind, act) for kind, acts in turn["dialogue_acts"].items() for act in acts):
                same = [
                    k
                    for k in known[kind]
                    if all(k[part] == act[part] for part in ("intent", "domain", "slot"))
                ]
                assert [k[turn["speaker"]] for k in same] == [True]
                assert act["domain"] in d["domains"]
                assert act["intent"] in ontology["intents"]
                assert kind == "binary" or act["slot"] in ontology["domains"][act["domain"]]["slots"]


@pytest.mark.parametrize("format_", EXPORTS)
def test_an_export_gives_the_same_bytes_each_time(tmp_path, format_):
    def content(folder):
        export(Corpus.from_dialogues([AWKWARD]), format_, folder / "out")
        return [path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file()]

    assert content(tmp_path / "a") == content(tmp_path / "b") != []


@pytest.mark.parametrize(
    ("format_", "name"),
    [
        *((form, f"a.{form}") for form in ("jsonl", "csv", "xlsx", "transcript", "messages")),
        ("convlab", "a.zip"),
    ],
)
def test_an_export_replaces_one_of_its_own_kind_and_nothing_else(tmp_path, format_, name):
    export(Corpus.from_dialogues([AWKWARD]), format_, path := tmp_path / name)
    before = path.read_bytes()
    export(other := Corpus.from_dialogues([dialogue("b", "你好", "好")]), format_, path)
    assert path.read_bytes() != before
    path.write_text("my notes")
    with pytest.raises(UsageError, match="is left as it is"):
        export(other, format_, path)
    assert path.read_text() == "my notes"


@settings(max_examples=25)
@given(st.text(st.characters(codec="utf-8"), min_size=1) | st.text("_x0D\r\0<&> ", min_size=1))
@example("_x0041_x0042_ _x000D\r")
def test_a_cell_of_a_workbook_keeps_any_text(text):
    write_xlsx(sink := io.BytesIO(), ["a", "b"], [["", text]])
    # This reader insists on sound XML, and leaves Excel's escapes to its caller.
    cell = openpyxl.load_workbook(sink).active["B2"]
    assert (unescape(cell.value), cell.number_format) == (text, "@")


def test_pandas_and_duckdb_read_a_corpus_with_no_code_of_ours(public, tmp_path):
    public("kdconv", "kdconv").save(path := tmp_path / "c.parquet")
    assert len(pd.read_parquet(path).explode("turns")) == 9_321
    query = f"SELECT count(turn.acts[1].type) FROM (SELECT unnest(turns) AS turn FROM '{path}')"
    assert duckdb.sql(query).fetchall() == [(9_321,)]
