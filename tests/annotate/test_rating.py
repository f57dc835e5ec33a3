"""From the replies of runs to their ratings on the board."""

import csv
import shutil

import pytest
from builders import dialogue
from click.testing import CliRunner

from mgcrs_data import annotate
from mgcrs_data.annotate.forms import SCALES
from mgcrs_data.cli import main


@pytest.fixture
def runs(sample, tmp_path):
    unrated = shutil.ignore_patterns("ratings")
    names = ("retrieval", "previous")
    return [shutil.copytree(sample / "runs" / name, tmp_path / name, ignore=unrated) for name in names]


@pytest.fixture
def rate(offline, mgcrs):
    """Push, with the servers down. Then each person gives each item the one score that `score` says."""

    def push_and_answer(sources, score):
        mgcrs("annotate", "push", offline.folder, "ratings", *sources, "--sample", 6, status=1)
        for form in ("ratings", "coherence"):
            for name in "ab":
                scores = (score(name, item) for item in offline.items(form))
                offline.answer(name, [dict.fromkeys(SCALES[form].fields, n) for n in scores], form)

    return push_and_answer


@pytest.fixture
def board(mgcrs, tmp_path):
    def rated(*runs):
        mgcrs("bench", "board", *runs, "-o", tmp_path / "board.csv")
        with (tmp_path / "board.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = [row for row in csv.DictReader(file) if row["task"].startswith("rated-")]
        return {
            (row["task"], row["model"], row["metric"]): [float(row[n]) for n in ("low", "value", "high")]
            for row in rows
        }

    return rated


def of_retrieval(item):
    return item.subjects[0].system.endswith("retrieval")


def test_the_systems_come_shuffled_and_on_the_same_dialogues(offline, runs, rate):
    rate(runs, lambda name, item: 1)
    order = [of_retrieval(item) for item in offline.items("ratings")]
    assert sorted(order) != order != sorted(order, reverse=True)
    subjects = [subject for item in offline.items("coherence") for subject in item.subjects]
    first, second = ({s.dialogue for s in subjects if s.system == str(run)} for run in runs)
    assert (len(first), first) == (6, second)


def test_each_systems_mean_is_on_the_board_with_an_interval(offline, runs, rate, board):
    def score(name, item):
        return (2 if name == "a" else 1) if of_retrieval(item) else int(item.subjects[0].dialogue[-1]) % 2

    rate(runs, score)
    found = board(*runs)
    assert len(found) == 2 * 5
    assert found["rated-nlg", "retrieval", "coherence"] == [1.5] * 3
    scores = [score("a", item) for item in offline.items("coherence") if not of_retrieval(item)]
    low, mean, high = found["rated-nlg", "previous", "coherence"]
    assert low < mean < high
    assert mean == pytest.approx(sum(scores) / 6)
    merged = {rated.system: rated.metrics for rated in annotate.merge(offline.folder).ratings}
    assert merged[str(runs[1])]["coherence"].value == pytest.approx(mean)


def test_a_saved_chat_is_rated_for_the_run_that_it_names(runs, rate, board, saved):
    chats = runs[0].with_name("chats.parquet")
    for line in ("你好", "推荐一部电影"):
        assert CliRunner().invoke(main, ["chat", str(runs[0]), "-o", str(chats)], line).exit_code == 0
    others = saved(dialogue("f", "你好", "f"))
    rate([chats, others], lambda name, item: 0 if item.subjects[0].dialogue == "f" else 2)
    assert board(*runs)["rated-chat", "retrieval", "fluency"] == [2] * 3


def test_ratings_never_pass_to_another_run_of_the_same_name(offline, runs, rate, board, mgcrs):
    rate(runs[:1], lambda name, item: 2)
    shutil.copytree(runs[1], runs[0], dirs_exist_ok=True)
    assert not board(runs[0])
    assert "will not be on the board" in mgcrs("annotate", "merge", offline.folder).stderr
    assert (
        "has changed since" in mgcrs("annotate", "push", offline.folder, "ratings", runs[0], status=1).stderr
    )
