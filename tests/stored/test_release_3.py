"""A run of format 3, as release 0.3.0 wrote it from the model-written sample, but with two conversations."""

from pathlib import Path

from stored_runs import assert_answers_alike

from mgcrs_data import bench
from mgcrs_data.dialogue import Conversation
from mgcrs_data.models import load_model

RUN = Path(__file__).with_name("release_3") / "retrieval"


def test_the_run_is_still_ranked_and_its_model_still_answers_alike():
    assert "conversation" in bench.read_result(RUN).tasks
    assert not bench.build_board([RUN]).flagged
    assert_answers_alike(RUN)


def test_its_model_still_answers_from_its_graph():
    assert "酸甜" in Conversation(load_model(RUN)).say("松鼠鳜鱼是什么口味？").bot.text
