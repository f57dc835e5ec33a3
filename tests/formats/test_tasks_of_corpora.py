"""What the labels of ReDial, INSPIRED and DuConv are good for."""

import json
from itertools import islice

import msgspec
import pytest

from mgcrs_data.corpus import Corpus, split
from mgcrs_data.tasks import TASKS, samples

SUPPORTED = {
    "redial": {"nlg", "item", "response"},
    "inspired": {"dap", "nlg", "goal", "topic", "item", "response"},
    "duconv": {"nlu", "dap", "nlg", "goal", "topic", "response"},
}


@pytest.fixture(scope="module", params=SUPPORTED)
def small(request, public, tmp_path_factory):
    corpus = Corpus.from_dialogues(islice(public(request.param, request.param), 24))
    split(corpus, "60/10/30").save(path := tmp_path_factory.mktemp("small") / f"{request.param}.parquet")
    return path


def test_a_corpus_poses_its_tasks_and_shows_them_no_item_before_its_turn(small):
    posed = samples(Corpus.load(small), TASKS)
    assert {sample.example.task for sample in posed} == SUPPORTED[small.stem]
    for sample in posed:
        shown = msgspec.json.encode(sample.example).decode()
        assert sample.example.task == "nlg" or not any(item.name in shown for item in sample.answer.items)


@pytest.mark.parametrize("model", ["previous", "popular", "linear", "retrieval"])
def test_a_baseline_runs_on_the_tasks_that_it_shares_with_the_corpus(small, model, mgcrs, tmp_path):
    run = ("bench", "run", "--model", model, "--train", f"{small}@train", "--test", f"{small}@test")
    if (model, small.stem) == ("popular", "duconv"):
        assert (
            "item needs bot turns with items"
            in mgcrs(*run, "--tasks", "all", "-o", tmp_path, status=1).stderr
        )
        return
    mgcrs(*run, "--tasks", "all", "-o", tmp_path)
    answered = {
        json.loads(line)["task"] for line in (tmp_path / "predictions.jsonl").read_text().splitlines()
    }
    lacking = {"previous": {"item"}, "popular": set(TASKS) - {"item"}, "linear": {"nlg", "response"}}
    assert answered == SUPPORTED[small.stem] - lacking.get(model, set())
