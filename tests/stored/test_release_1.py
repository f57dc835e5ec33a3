"""A corpus, a graph and runs of format 1, as release 0.1.0 wrote them from the model-written sample.

Later releases must open them as they are.
"""

import json
import shutil
from pathlib import Path

import pytest
from stored_runs import assert_answers_alike

import mgcrs_data
from mgcrs_data import bench
from mgcrs_data.corpus import Triple
from mgcrs_data.errors import DataError
from mgcrs_data.formats import convert
from mgcrs_data.graph import Graph
from mgcrs_data.models import load_model

STORED = Path(__file__).with_name("release_1")


def test_the_corpus_opens_whole(mgcrs):
    corpus = mgcrs_data.load(STORED / "corpus.parquet")
    assert list(corpus) == list(convert("jsonl", [STORED / "corpus.jsonl"]))
    assert (len(corpus), len(corpus.select("test"))) == (4, 1)
    assert [source.name for source in corpus.sources] == ["dialogues.jsonl"]
    assert corpus.catalogue
    mgcrs("validate", STORED / "corpus.parquet")


def test_the_graph_opens_whole(mgcrs):
    graph = Graph.load(STORED / "graph.parquet")
    assert len(graph) == 319
    assert Triple("松鼠鳜鱼", "口味", "酸甜") in graph.facts("松鼠鳜鱼")
    assert not json.loads(mgcrs("kg", "validate", STORED / "graph.parquet", "--json").stdout)["errors"]


@pytest.mark.parametrize("name", ["linear", "retrieval", "onepass"])
def test_a_run_is_still_ranked_and_its_model_still_answers_alike(name, mgcrs, tmp_path):
    board = mgcrs("bench", "board", STORED / name, "-o", tmp_path / "board.md")
    assert "not ranked" not in board.stderr
    assert_answers_alike(STORED / name)


def test_a_model_keeps_what_it_learned_beyond_its_runs_tasks_and_damage_is_named(tmp_path):
    folder = shutil.copytree(STORED / "retrieval" / "model", tmp_path / "model")
    card = json.loads((folder / "model.json").read_bytes())
    (folder / "model.json").write_text(json.dumps(card | {"tasks": ["nlu"]}))
    assert {"dap", "nlg", "response"} <= set(load_model(folder).learned_tasks)
    (folder / "memory.msgpack").write_bytes(b"\x80")
    with pytest.raises(DataError, match="damaged"):
        load_model(folder)


def test_a_served_model_still_has_its_demonstrations():
    model = load_model(STORED / "endpoint-model")
    example = bench.read_answers(STORED / "linear")[0].sample.example
    assert len(model.prompts.messages(example)) == 2 * model.settings.demonstrations + 1
