import json
import math
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from builders import dialogue
from msgspec.structs import replace

from mgcrs_data import __version__, bench
from mgcrs_data.corpus import Act, Corpus
from mgcrs_data.errors import DataError, UsageError
from mgcrs_data.models import load_model
from mgcrs_data.tasks import TASKS, Sample, TopicChoice


def test_the_command_leaves_a_whole_run(mgcrs, data, tmp_path):
    splits = ["--train", f"{data}@train", "--dev", f"{data}@dev", "--test", f"{data}@test"]
    printed = mgcrs(
        "bench", "run", "--model", "previous", *splits, "--shots", 5, "-o", tmp_path / "r", "--json"
    )
    folder = tmp_path / "r"
    result = json.loads((folder / "result.json").read_text("utf-8"))
    assert json.loads(printed.stdout) == result
    hashed = "[0-9a-f]{12}"
    options = "shots:5 kg:none background:no pipeline:no history:gold"
    form = f"protocol:standard test:{hashed} train:{hashed} {options} v:2"
    assert re.fullmatch(form, result["signature"].replace("|", " "))
    assert {task: scores["n"] for task, scores in result["tasks"].items()} == {
        "nlu": 60,
        "dap": 60,
        "nlg": 60,
    }
    assert result["tasks"]["dap"]["metrics"]["type_acc"] == {"value": 1, "low": 1, "high": 1, "n": 60}
    assert result["tasks"]["nlu"]["metrics"]["type_acc"]["value"] == pytest.approx(1 / 3)
    assert len(result["data"]["drawn"]) == 5
    assert [path.name for path in tmp_path.iterdir()] == ["r"]
    assert "training on 5 dialogues" in (folder / "run.log").read_text()
    assert json.loads((folder / "settings.json").read_text())["model"] == "previous"
    line = json.loads((folder / "predictions.jsonl").read_text("utf-8").splitlines()[0])
    assert list(line) == ["dialogue", "turn", "task", "output"]


def test_the_saved_model_gives_the_stored_predictions(run, tmp_path):
    result = run(tasks="all")
    answers = bench.read_answers(tmp_path / "run")
    outputs = load_model(tmp_path / "run").predict([answer.sample.example for answer in answers])
    assert outputs == [answer.output for answer in answers]
    assert outputs == [prediction.output for prediction in bench.read_predictions(tmp_path / "run")]
    assert bench.score([answer.sample for answer in answers], outputs) == result.tasks
    assert bench.read_result(tmp_path / "run") == result


def test_a_finished_run_is_refused_before_any_training(run, spy):
    run()
    with pytest.raises(UsageError, match="already exists"):
        run(model="spies:Spy")
    assert spy.training is None


@pytest.mark.parametrize(
    ("able", "asked", "done"),
    [
        (TASKS, None, ("nlu", "dap", "nlg")),
        (TASKS, "all", TASKS),
        (TASKS, " Response，nlu,nlu", ("nlu", "response")),
        (("dap", "goal"), None, ("dap",)),
        (("item",), None, ("item",)),
    ],
)
def test_a_run_does_the_tasks_that_the_model_can(run, spy, able, asked, done):
    spy.tasks = able
    assert tuple(run(model="spies:Spy", tasks=asked).tasks) == done == spy.created_with.tasks


def test_a_task_that_the_corpus_lacks_is_dropped_unless_it_was_named(run):
    unlabelled = Corpus.from_dialogues([dialogue("u", "在吗", "在的")])
    assert list(run(test=unlabelled).tasks) == ["nlg"]
    with pytest.raises(DataError, match="dap needs bot turns with acts"):
        run("other", test=unlabelled, tasks="dap,nlg")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--tasks", "item"], "previous cannot do item"),
        (["--tasks", "nlp"], "'nlp' is no task"),
        (["--tasks", ","], "is no task"),
        (["--tasks", "kbqa"], "training only"),
        (["--model", "popular", "--pipeline"], "which --pipeline needs"),
        (["--protocol", "bleu"], "unknown protocol"),
        (["--set", "epochs"], "not KEY=VALUE"),
        (["--set", "epochs=2"], "bad setting"),
        (["--shots", "-1"], "--shots"),
        (["--kg", "nowhere.parquet"], "nowhere.parquet"),
    ],
)
def test_wrong_usage_says_what_is_wrong(mgcrs, data, tmp_path, options, message):
    splits = ["--train", f"{data}@train", "--test", f"{data}@test"]
    assert (
        message
        in mgcrs(
            "bench", "run", "--model", "previous", *splits, *options, "-o", tmp_path / "r", status=2
        ).stderr
    )
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("shots", [None, 3])
def test_only_zero_shot_needs_no_training_set(run, shots):
    with pytest.raises(UsageError, match="--train"):
        run(train=None, shots=shots)


def test_in_a_pipeline_topic_and_item_get_the_models_own_answers(run, spy):
    result = run(model="spies:Spy", tasks="item", pipeline=True)
    given = {(example.task, example.goals, example.topics) for example in spy.asked}
    assert given == {("goal", (), ()), ("topic", ("own goal",), ()), ("item", ("own goal",), ("own topic",))}
    assert (list(result.tasks), spy.created_with.tasks) == (["item"], ("goal", "topic", "item"))
    assert "pipeline:yes" in result.signature


def test_perplexity_comes_from_the_models_likelihood_if_that_is_finite(run, spy):
    assert run(model="spies:Spy").tasks["nlg"].metrics["ppl"].value == pytest.approx(math.e**2)
    spy.likelihood = lambda self, samples: [(math.nan, 1)] * len(samples)
    assert "ppl" not in run("diverged", model="spies:Spy").tasks["nlg"].metrics


def test_numpy_outputs_are_accepted_and_a_ranking_is_cut_to_what_is_scored(run, spy, tmp_path):
    spy.predict = lambda self, examples: np.array([[f"m{n}" for n in range(500)]] * len(examples))
    assert run(model="spies:Spy", tasks="item").tasks["item"].metrics["recall10"].value == 1
    assert len(bench.read_predictions(tmp_path / "run")[0].output) == 50


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        ([], "0 outputs for 20 examples"),
        (["qa"] * 20, "dap at dialogue d16, turn 1"),
        ([Act("banter")] * 20, "banter"),
        ([object()] * 20, "wrong form"),
    ],
)
def test_a_model_that_breaks_the_protocol_leaves_no_run(run, spy, tmp_path, outputs, message):
    spy.predict = lambda self, examples: outputs
    with pytest.raises(DataError, match=message):
        run(model="spies:Spy", tasks="dap")
    assert not list(tmp_path.iterdir())


def test_checkpoints_wait_for_the_same_run_and_go_when_it_succeeds(run, spy, tmp_path):
    found = []

    def fit(self, training):
        found.append((training.checkpoints / "step").exists())
        (training.checkpoints / "step").touch()
        if len(found) == 1:
            raise KeyboardInterrupt

    spy.fit = fit
    with pytest.raises(KeyboardInterrupt):
        run(model="spies:Spy")
    assert [path.name[0] for path in tmp_path.iterdir()] == ["."]
    run("seed", model="spies:Spy", seed=1)
    run("epochs", model="spies:Spy", settings={"epochs": "2"})
    run(model="spies:Spy")
    assert found == [False, False, False, True]
    assert {path.name for path in tmp_path.iterdir()} == {"seed", "epochs", "run"}


def test_a_run_of_a_later_release_or_a_damaged_one_gets_a_message(run, tmp_path):
    run()
    path = tmp_path / "run" / "result.json"
    for text, message in [
        ('{"format_version": 99}', "upgrade"),
        (path.read_text("utf-8")[:99], "cannot read"),
    ]:
        path.write_text(text, "utf-8")
        with pytest.raises(DataError, match=message):
            bench.read_result(tmp_path / "run")


def test_the_model_gets_the_language_of_the_test_set(run, spy, corpus):
    run(
        model="spies:Spy",
        test=Corpus.from_dialogues(replace(d, language="en") for d in corpus.select("test")),
    )
    assert spy.created_with.language == "en"


@pytest.mark.parametrize("pipeline", [False, True])
def test_a_model_cannot_copy_an_answer_from_any_example_that_it_has_been_given(run, spy, pipeline):
    def predict(self, examples):
        spy.asked += examples
        return [copied(example) for example in examples]

    def copied(example):
        for other in spy.asked:
            if other.dialogue == example.dialogue and other.turn > example.turn:
                return Sample(example, other.history[example.turn]).gold
            if (other.dialogue, other.turn) == (example.dialogue, example.turn):
                given = {"dap": other.acts and other.acts[0], "item": [item.id for item in other.items]}
                given |= {
                    "goal": other.goals,
                    "topic": other.acts and TopicChoice((other.acts[0].topic or "",), ()),
                }
                if given.get(example.task):
                    return given[example.task]
        return None

    spy.predict = predict
    result = run(model="spies:Spy", tasks="all", pipeline=pipeline)
    assert {task: scores.unparsed for task, scores in result.tasks.items()} == {
        task: scores.n for task, scores in result.tasks.items()
    }
    assert sum(copied(example) is not None for example in spy.asked) > 0.6 * len(spy.asked)


def test_every_call_has_one_turn_of_all_the_dialogues(run, spy):
    calls = []
    spy.predict = lambda self, examples: calls.append(examples) or [None] * len(examples)
    run(model="spies:Spy", tasks="nlu,dap")
    assert [(len(call), {example.turn for example in call}) for call in calls] == [
        (20, {n}) for n in range(6)
    ]


def test_a_result_says_how_it_was_made(run, spy):
    made = run().environment
    assert (made.version, made.device, made.precision, made.processes) == (__version__, "cpu", "float32", 1)
    head = subprocess.run(
        ["git", "rev-parse", "HEAD"], cwd=Path(__file__).parent, capture_output=True, text=True
    )
    assert (made.commit or "").removesuffix("-dirty") == head.stdout.strip()
    assert run("own", model="spies:Spy").environment.device == "unknown"
