import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from builders import dialogue

from mgcrs_data.corpus import Corpus, validate
from mgcrs_data.errors import DataError


def found(findings):
    return [(finding.rule, finding.where) for finding in findings]


@pytest.mark.parametrize(
    ("dialogues", "errors"),
    [
        ([dialogue("a", "你好", "好"), dialogue("b", "在吗")], []),
        ([], [("empty-corpus", "the corpus")]),
        ([dialogue("a", "一"), dialogue("a", "二")], [("repeated-id", "dialogue a")]),
        ([dialogue("a", "一"), dialogue("b", "二", "\u3000 ")], [("empty-turn", "dialogue b, turn 1")]),
        ([dialogue("a")], [("empty-dialogue", "dialogue a")]),
        ([dialogue(" ", "一")], [("empty-id", "dialogue ' '")]),
        ([dialogue("a", "一", extra="[1")], [("schema", "dialogue a")]),
        (
            [dialogue("a", "你好，Tom", split="train"), dialogue("b", "[1] 你 好 , ＴＯＭ", split="test")],
            [("split-leak", "dialogue b")],
        ),
    ],
)
def test_each_error_has_its_rule_and_place(dialogues, errors):
    assert found(validate(Corpus.from_dialogues(dialogues)).errors) == errors


def test_a_repeat_within_one_split_is_only_a_warning():
    report = validate(Corpus.from_dialogues([dialogue(id, "你好", split="dev") for id in "ab"]))
    assert (report.errors, found(report.warnings)) == ([], [("repeated-dialogue", "dialogue b")])


def test_a_file_edited_elsewhere_has_every_fault_listed(tmp_path, mgcrs):
    path = tmp_path / "c.parquet"
    Corpus.from_dialogues([dialogue("a", "一", "二"), dialogue("b", "三", "四", "五")]).save(path)
    table = pq.read_table(path)
    rows = table.to_pylist()
    rows[0]["turns"][1]["items"] = [{"id": "1", "name": "英雄"}]
    rows[1]["turns"][0]["text"] = None
    rows[1]["turns"][2]["acts"] = [{"type": "gossip", "attributes": [], "provenance": "source"}]
    pq.write_table(pa.Table.from_pylist(rows, table.schema), path)

    errors = json.loads(mgcrs("validate", path, "--json", status=1).stdout)["errors"]
    assert [(error["rule"], error["where"]) for error in errors] == [
        ("schema", "dialogue b, turn 0"),
        ("schema", "dialogue b, turn 2"),
        ("unknown-item", "dialogue a, turn 1"),
    ]
    assert errors[1]["message"].startswith("turns.2.acts.0.type is 'gossip', not one of")
    with pytest.raises(DataError, match=r"dialogue b: turns\.0\.text is null"):
        list(Corpus.load(path))


def test_corpus_text_cannot_drive_the_terminal(tmp_path, mgcrs):
    Corpus.from_dialogues([dialogue("\x1b]0;x\x07", "")]).save(tmp_path / "c.parquet")
    assert "\\u001b]0;x\\u0007" in mgcrs("validate", tmp_path / "c.parquet", status=1).stdout
