import gzip
import json
import re
from pathlib import Path

import pytest
from builders import dialogue

from mgcrs_data import bench
from mgcrs_data.corpus import Corpus
from mgcrs_data.tasks import TASKS


@pytest.fixture
def score(mgcrs, data, tmp_path):
    def score(lines, *options, status=0):
        if not isinstance(lines, bytes):
            lines = "\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines).encode()
        (tmp_path / "p.jsonl").write_bytes(lines)
        arguments = [tmp_path / "p.jsonl", "--test", f"{data}@test", "-o", tmp_path / "theirs", *options]
        done = mgcrs("bench", "score", *arguments, status=status)
        assert (tmp_path / "theirs").exists() == (status == 0)
        return done.stderr if status else bench.read_result(tmp_path / "theirs")

    return score


def test_examples_hold_no_answer_and_name_what_is_to_be_predicted(mgcrs, data, gold_lines, tmp_path):
    files = ["-o", tmp_path / "e.jsonl", "--catalogue", tmp_path / "c.jsonl"]
    mgcrs("bench", "examples", "--test", f"{data}@test", "--tasks", "response,item", *files)
    lines = (tmp_path / "e.jsonl").read_text("utf-8").splitlines()
    for line, gold in zip(lines, gold_lines("item", "response"), strict=True):
        assert all(json.loads(line)[key] == gold[key] for key in ("dialogue", "turn", "task"))
        assert (gold["output"][0] if gold["task"] == "item" else gold["output"]) not in line
    assert json.loads((tmp_path / "c.jsonl").read_text("utf-8").splitlines()[0]) == {
        "id": "m0",
        "name": "电影0号",
    }


def test_examples_never_replace_their_corpus(mgcrs, data):
    assert "is an input" in mgcrs("bench", "examples", "--test", f"{data}@test", "-o", data, status=2).stderr


def test_a_runs_own_predictions_score_the_same_in_any_order_and_join_its_group(run, score, data, tmp_path):
    ours = run(tasks="all", shots=4)
    lines = (tmp_path / "run" / "predictions.jsonl").read_text("utf-8").splitlines()
    theirs = score(lines[::-1], "--train", f"{data}@train", "--shots", 4)
    assert (theirs.tasks, theirs.signature) == (ours.tasks, ours.signature)
    assert (theirs.model, theirs.external) == ("theirs", True)


def test_a_system_that_declares_nothing_is_not_taken_for_zero_shot(score, gold_lines):
    result = score(gold_lines(*TASKS))
    assert tuple(result.tasks) == TASKS
    assert "train:unknown|shots:unknown" in result.signature


def test_every_missing_repeated_and_malformed_line_is_named(score, gold_lines):
    lines = gold_lines("dap")
    lines[1] = '{"dialogue": '
    lines[2]["output"] = {"type": "banter"}
    lines[3]["turn"] = "one"
    message = score([*lines[:-1], lines[0], lines[0] | {"turn": 0}], status=1)
    for expected in [
        r"line 2: .*\[malformed\]",
        r"line 3: .*banter.*\[malformed\]",
        r"line 4: .*turn.*\[malformed\]",
        r"line 60: line 1 already answers dap at dialogue d16, turn 1 \[repeated\]",
        r"line 61: the test set has no dap at dialogue d16, turn 0",
        r"dialogue d35, turn 5: .*\[missing\]",
    ]:
        assert re.search(expected, message), expected


def test_a_named_task_without_predictions_is_missing(score, gold_lines):
    assert "and 10 more [missing]" in score(gold_lines("dap"), "--tasks", "dap,nlg", status=1)


@pytest.mark.parametrize(
    ("content", "message"), [(b"", "empty"), (b"\n", "no predictions"), (b"hello\n", "line 1")]
)
def test_a_file_without_predictions_is_an_error(score, content, message):
    assert message in score(content, status=1)


@pytest.mark.parametrize(
    "save",
    [
        lambda lines: "\r\n\r\n".join(json.dumps(line, ensure_ascii=False) for line in lines).encode("gbk"),
        lambda lines: json.dumps(
            [line | {"note": 1, "turn": float(line["turn"])} for line in lines], indent=2
        ).encode("utf-8-sig"),
        lambda lines: gzip.compress("\n".join(map(json.dumps, lines)).encode()),
    ],
)
def test_predictions_are_read_as_people_save_them(score, gold_lines, save):
    assert score(save(gold_lines("nlg"))).tasks["nlg"].metrics["f1"].value == 1


def test_names_in_place_of_item_ids_get_a_warning(score, gold_lines, caplog):
    score([line | {"output": ["电影0号"]} for line in gold_lines("item")])
    assert "'电影0号', are not in the catalogue" in caplog.text


def test_the_class_in_the_manual_runs(mgcrs, data, tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "extending.md").read_text("utf-8")
    (code,) = (block for block in re.findall(r"```python\n(.*?)```", manual, re.DOTALL) if "(Model)" in block)
    (tmp_path / "manuals_model.py").write_text(code, "utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    splits = ["--train", f"{data}@train", "--test", f"{data}@test"]
    mgcrs("bench", "run", "--model", "manuals_model:NextAct", *splits, "-o", tmp_path / "run")
    assert bench.read_result(tmp_path / "run").tasks["dap"].metrics["type_acc"].value == 1


@pytest.mark.parametrize("number", [7, 7.0])
def test_a_dialogue_may_be_named_by_a_number(tmp_path, number):
    test = Corpus.from_dialogues([dialogue("7", "你好", "你好呀")])
    (tmp_path / "p.jsonl").write_text(
        json.dumps({"dialogue": number, "turn": 1, "task": "nlg", "output": "你好呀"})
    )
    result = bench.score_file(tmp_path / "p.jsonl", test=test, output=tmp_path / "run")
    assert result.tasks["nlg"].metrics["f1"].value == 1


def test_examples_and_scores_follow_the_history(mgcrs, data, scored, tmp_path):
    mgcrs("bench", "examples", "--test", f"{data}@test", "--history", "text", "-o", tmp_path / "e.jsonl")
    lines = map(json.loads, (tmp_path / "e.jsonl").read_text("utf-8").splitlines())
    assert {bool(turn["acts"]) for line in lines for turn in line["history"]} == {False}
    assert "history:text" in bench.read_result(scored("run", history="text")).signature
