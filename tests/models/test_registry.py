import json

import pytest
from builders import dialogue

from mgcrs_data.corpus import Act, Item, Turn
from mgcrs_data.errors import DataError, UsageError
from mgcrs_data.models import Context, Model, Settings, load_model, predict_pipeline, resolve, save_model
from mgcrs_data.models.registry import presets
from mgcrs_data.tasks import TopicChoice, samples

OWN = "from mgcrs_data.models import Model\nclass Mute(Model):\n    def predict(self, examples): return ['']"


def test_settings_may_be_text_and_override_a_preset():
    assert resolve("retrieval", {"neighbours": "3"}).settings.neighbours == 3
    assert resolve("popular-topics").settings.topics
    assert not resolve("popular-topics", {"topics": "false"}).settings.topics


@pytest.mark.parametrize("name", presets())
def test_every_preset_resolves(name):
    assert resolve(name).name == name


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("gpt", {}, "one of: previous, popular"),
        ("retrieval", {"neighbors": 3}, "Its settings are: .*neighbours"),
        ("retrieval", {"neighbours": "-1"}, ">= 1"),
        ("nowhere:Model", {}, "No module named 'nowhere'"),
        ("json:JSONDecoder", {}, "not a subclass"),
        ("linear", {"policy": "gpt"}, "unknown policy 'gpt'; use one of: linear, none"),
        (
            "linear",
            {"policy": "json:JSONDecoder"},
            "not a subclass of mgcrs_data.models.Policy that has plan",
        ),
        ("absent.toml", {}, "cannot read the preset"),
    ],
)
def test_a_wrong_name_or_setting_says_what_is_right(name, settings, message):
    with pytest.raises(UsageError, match=message):
        resolve(name, settings)


def test_neither_a_preset_nor_a_run_can_make_code_run(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "own_mute.py").write_text(OWN)
    (tmp_path / "p.toml").write_text('model = "own_mute:Mute"')
    with pytest.raises(UsageError, match="a preset's model is one of"):
        resolve(str(tmp_path / "p.toml"))
    recipe = resolve("own_mute:Mute")
    save_model(recipe.create(Context()), recipe, tmp_path)
    with pytest.raises(UsageError, match="--trust own_mute:Mute"):
        load_model(tmp_path)
    assert isinstance(load_model(tmp_path, trusted="own_mute:Mute"), recipe.cls)


def test_a_damaged_or_newer_model_is_refused(tmp_path):
    recipe = resolve("previous")
    save_model(recipe.create(Context()), recipe, tmp_path)
    (tmp_path / "model" / "habits.json").write_text("{")
    with pytest.raises(DataError, match="damaged"):
        load_model(tmp_path)
    card = tmp_path / "model" / "model.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | {"format_version": 99}))
    with pytest.raises(DataError, match="upgrade"):
        load_model(tmp_path)


def test_a_pipeline_gives_topic_and_item_the_models_own_plan():
    class Echo(Model):
        def predict(self, examples):
            return [
                {"goal": ("own",), "topic": TopicChoice((f"for {e.goals}",), ())}.get(
                    e.task, e.goals + e.topics
                )
                for e in examples
            ]

    offer = Turn(
        "bot", "看", acts=(Act("recommendation", "gold topic", goal="gold"),), items=(Item("1", "片"),)
    )
    examples = [sample.example for sample in samples([dialogue("d", "好", offer)], ["topic", "item"])]
    assert predict_pipeline(Echo(Settings(), Context()), examples) == [
        TopicChoice(("for ('own',)",), ()),
        ("own", "for ('own',)"),
    ]
