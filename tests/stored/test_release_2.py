"""A graph and a run of format 2, as release 0.2.0 wrote them from the model-written sample."""

from pathlib import Path

from stored_runs import assert_answers_alike

from mgcrs_data import bench
from mgcrs_data.corpus import Triple
from mgcrs_data.graph import Graph

RUN = Path(__file__).with_name("release_2") / "onepass"


def test_the_graph_opens_whole():
    graph = Graph.load(RUN / "model" / "graph.parquet")
    assert len(graph) == 319
    assert Triple("松鼠鳜鱼", "口味", "酸甜") in graph.facts("松鼠鳜鱼")


def test_the_run_is_still_ranked_and_its_model_still_answers_alike():
    assert not bench.build_board([RUN]).flagged
    assert_answers_alike(RUN)
