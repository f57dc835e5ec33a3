"""A user's own model and part, exactly as docs/extending.md shows them."""

import json
import re
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from mgcrs_data import bench
from mgcrs_data.cli import main
from mgcrs_data.corpus import Act, Corpus
from mgcrs_data.errors import DataError, UsageError
from mgcrs_data.models import Plan, Policy, Settings, load_model
from mgcrs_data.tasks import samples

PAGE = (Path(__file__).parents[2] / "docs" / "extending.md").read_text("utf-8")


def block(language, holding):
    return next(code for code in re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL) if holding in code)


@pytest.fixture
def run(sample, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    corpus = Corpus.from_dialogues(sample)
    yield lambda model, **options: bench.run(
        model, train=corpus[:12], test=corpus[12:14], output="run", **options
    )
    sys.modules.pop("mine", None)


def chat(*options):
    return CliRunner().invoke(main, ["chat", "run", *options], input="你好\n", catch_exceptions=False)


def test_the_docs_part_runs_in_a_preset_and_chats_once_it_is_trusted(run):
    Path("mine.py").write_text(block("python", "(Policy)"))
    Path("markov.toml").write_text(block("toml", "mine:"))
    result = run("markov.toml", tasks="dap,goal,topic,response")
    assert (result.model, result.settings["policy"]) == ("markov", "mine:Markov")
    assert result.tasks["dap"].metrics["type_acc"].value > 0.3
    assert "--trust mine:Markov" in chat().stderr
    assert "bot> " in chat("--trust", "mine:Markov").stdout


def test_a_suite_cannot_run_a_class_through_its_preset(tmp_path):
    (tmp_path / "markov.toml").write_text(block("toml", "mine:"))
    (tmp_path / "suite.toml").write_text('[[settings]]\nname = "a"\nmodels = "markov.toml"\ntest = "t"')
    with pytest.raises(DataError, match="names the class mine:Markov"):
        bench.load_suite(tmp_path / "suite.toml")


def test_the_docs_model_chats_and_without_its_files_says_why_it_cannot(run):
    code = block("python", "(Model)")
    Path("mine.py").write_text(code + "\n\nclass Forgetful(NextAct):\n    restore = Model.restore\n")
    run("mine:NextAct")
    assert "bot> " in chat("--trust", "mine:NextAct").stdout
    card = Path("run/model/model.json")
    card.write_text(card.read_text().replace("NextAct", "Forgetful"))
    assert "Forgetful did not save what it learned" in chat("--trust", "mine:Forgetful").stderr


def test_a_part_may_be_a_class_is_asked_turn_by_turn_and_must_save_what_it_learns(run):
    class AskerSettings(Settings, frozen=True):
        type: str
        topics: list[str] = []  # noqa: RUF012

    class Asker(Policy):
        settings_type = AskerSettings

        def fit(self, training):
            self.act = Act(self.settings.type, *self.settings.topics)

        def plan(self, examples):
            assert len({example.turn for example in examples}) == 1
            return [Plan((self.act,))] * len(examples)

    run("linear", tasks="goal", settings={"policy": Asker, "type": "qa"})
    assert {answer.output for answer in bench.read_answers("run")} == {("qa",)}
    with pytest.raises(UsageError, match="Asker did not save what it learned; give it a state_type"):
        load_model("run/model", trusted=Asker)


@pytest.mark.parametrize(
    ("model", "tasks", "saved"),
    [
        ("retrieval", "nlu", {"nlu"}),
        ("retrieval", "item", {"ranker"}),
        ("onepass-no-network", "nlg", {"nlu", "policy", "generator", "scorer", "facts"}),
    ],
)
def test_only_the_parts_that_are_used_are_trained_and_saved(run, sample, model, tasks, saved):
    result = run(
        model, tasks=tasks, settings={"backbone": "absent", "scorer_steps": 5} if "one" in model else {}
    )
    assert {path.stem for path in Path("run/model").iterdir()} == {"model", *saved}
    assert json.loads(Path("run/settings.json").read_bytes())["settings"] == result.settings
    if tasks != "nlg":
        with pytest.raises(UsageError, match=f"has learned {tasks}, and not dap"):
            load_model("run").predict([samples(sample[:1], ["dap"])[0].example])
