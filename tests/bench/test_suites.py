import json
from pathlib import Path

import pytest
from builders import dialogue
from msgspec.structs import replace

from mgcrs_data import bench
from mgcrs_data.bench.selection import possible_tasks
from mgcrs_data.bench.suites import suites
from mgcrs_data.corpus import Corpus
from mgcrs_data.graph import Graph, GraphRow
from mgcrs_data.metrics import PROTOCOLS
from mgcrs_data.models import resolve

SUITE = """
seeds = [0, 1]
[[settings]]
name = "films"
models = ["no-such-model", "previous"]
tasks = ["dap", "item"]
train = "films.parquet@train"
test = "films.parquet@test"
shots = [2, 4]
"""


@pytest.fixture
def suite(mgcrs, data, tmp_path):
    def suite(*options, text=SUITE, folder=data.parent, status=0):
        (tmp_path / "s.toml").write_text(text, "utf-8-sig")
        arguments = [tmp_path / "s.toml", "--data", folder, "-o", tmp_path / "runs", "--json", *options]
        done = mgcrs("bench", "suite", *arguments, status=status)
        runs = json.loads(done.stdout or "{}").get("runs", [])
        return {Path(run["run"]).name: run["status"] for run in runs}, done.stderr

    return suite


def test_a_suite_goes_on_after_a_failure_reports_it_and_skips_what_is_finished(suite, tmp_path):
    statuses, _ = suite("--models", "previous", "--seeds", 1)
    assert statuses == {"films_previous_shots2_seed0": "done", "films_previous_shots4_seed0": "done"}
    statuses, messages = suite(status=1)
    assert list(statuses.values()) == ["failed", "skipped", "failed", "done"] * 2
    assert "4 of 8 runs failed" in messages
    assert "unknown model 'no-such-model'" in messages
    result = bench.read_result(tmp_path / "runs" / "films_previous_shots4_seed1")
    assert (result.seed, len(result.data.drawn), list(result.tasks)) == (1, 4, ["dap"])


def test_a_crash_of_a_users_model_costs_only_its_own_runs(suite, spy):
    spy.fit = lambda self, training: 1 / (len(training.train) - 2)
    statuses, messages = suite("--models", "spies:Spy", "--seeds", 1, status=1)
    assert statuses == {"films_spies-Spy_shots2_seed0": "failed", "films_spies-Spy_shots4_seed0": "done"}
    assert "ZeroDivisionError" in messages


def test_a_run_that_was_finished_with_other_settings_or_data_is_not_passed_off(suite, spy, corpus, tmp_path):
    narrowed = ["--models", "previous,spies:Spy", "--seeds", 1]
    suite(*narrowed)
    statuses, messages = suite(*narrowed, "--set", "epochs=2", status=1)
    assert list(statuses.values()) == ["skipped", "failed"] * 2
    assert "other data or settings" in messages
    Corpus.from_dialogues(list(corpus)[:-1]).save(tmp_path / "films.parquet")
    assert set(suite(*narrowed, folder=tmp_path, status=1)[0].values()) == {"failed"}


def test_a_preset_is_found_beside_its_suite(suite, tmp_path):
    (tmp_path / "mine.toml").write_text('model = "previous"')
    statuses, _ = suite("--models", "mine", "--seeds", 1, text=SUITE.replace("no-such-model", "mine.toml"))
    assert statuses == {"films_mine_shots2_seed0": "done", "films_mine_shots4_seed0": "done"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SUITE.replace("shots =", "shot ="), "unknown field `shot`"),
        (SUITE.replace("no-such-model", "spies:Spy"), "models[0]"),
        (SUITE.replace('"films"', '"../films"'), "name"),
        (SUITE + SUITE.replace("seeds = [0, 1]", ""), "two settings have one name"),
        ("seeds = [", "not a suite"),
    ],
)
def test_a_broken_suite_is_refused_before_any_run(suite, tmp_path, text, message):
    assert message in suite(text=text, status=1)[1]
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize("options", [("--models", "previus"), ("--set", "epoch=1"), ("--models", ",")])
def test_a_mistyped_option_is_refused_before_any_run(suite, tmp_path, options):
    suite(*options, status=2)
    assert not (tmp_path / "runs").exists()


def test_an_unknown_suite_lists_the_known_ones(mgcrs, tmp_path):
    assert (
        "tgredial-full" in mgcrs("bench", "suite", "x", "--data", tmp_path, "-o", tmp_path, status=2).stderr
    )


@pytest.mark.parametrize("name", ["unimind-paper", "plato-prompt-paper"])
def test_every_model_of_a_paper_exists_and_has_a_task_in_its_setting(name):
    for setting in bench.load_suite(name).settings:
        for model in setting.models:
            assert set(possible_tasks(resolve(model), setting.pipeline)) & set(setting.tasks), model


@pytest.mark.parametrize("name", suites())
def test_each_of_the_papers_experiments_runs_its_baseline(name, corpus, tmp_path):
    suite = bench.load_suite(name)
    assert {setting.protocol for setting in suite.settings} <= set(PROTOCOLS)
    setting = suite.settings[0]
    files = {path.partition("@")[0] for path in (setting.test, setting.train, *setting.pretrain) if path}
    for file in files:
        stem = Path(file).stem
        parts = [("train", max([*setting.shots, 2])), ("dev", 1), ("test", 2)]
        turns = next(iter(corpus)).turns
        Corpus.from_dialogues(
            dialogue(f"{split}{n}", f"{stem} {split} {n}", *turns[1:], corpus=stem, split=split)
            for split, size in parts
            for n in range(size)
        ).save(tmp_path / file)
    if setting.kg:
        rows = [GraphRow("movie", title, "导演", "张艺谋", ()) for title in ("英雄", "归来")]
        Graph.from_rows(rows).save(tmp_path / setting.kg)
    outcomes = bench.run_suite(
        replace(suite, settings=(setting,)), tmp_path, tmp_path / "runs", ["previous"], seeds=1
    )
    assert [(outcome.status, outcome.error) for outcome in outcomes] == [("done", None)] * (
        len(setting.shots) or 1
    )


def test_a_suite_takes_single_values_and_all_as_people_write_them(suite, tmp_path):
    text = SUITE.replace("[2, 4]", '10\nhistory = "text"').replace("[0, 1]", "0")
    text = text.replace('["dap", "item"]', '"all"').replace('["no-such-model", "previous"]', '"previous"')
    assert suite(text=text)[0] == {"films_previous_shots10_seed0": "done"}
    result = bench.read_result(tmp_path / "runs" / "films_previous_shots10_seed0")
    assert (len(result.tasks), "history:text" in result.signature) == (6, True)


def test_a_finished_run_is_skipped_though_it_did_not_use_its_graph(suite, corpus, tmp_path):
    corpus.save(tmp_path / "films.parquet")
    options = {"text": SUITE.replace("[2, 4]", '2\nkg = "g.parquet"'), "folder": tmp_path}
    for director, status, outcome in [("甲", 0, "done"), ("甲", 0, "skipped"), ("乙", 1, "failed")]:
        Graph.from_rows([GraphRow("movie", "电影1号", "导演", director, ())]).save(tmp_path / "g.parquet")
        statuses, _ = suite("--models", "previous", "--seeds", 1, **options, status=status)
        assert list(statuses.values()) == [outcome]
