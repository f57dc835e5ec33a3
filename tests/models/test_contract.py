"""What holds for every model that ships."""

import pytest
from builders import dialogue
from msgspec.structs import replace

from mgcrs_data.corpus import Act, Corpus, Item, ProfileEntry, Triple, Turn
from mgcrs_data.models import Context, Training, load_model, resolve, save_model
from mgcrs_data.tasks import Material, samples

SMALL = {"epochs": 1, "learning_rate": 1e-3, "batch_size": 32, "max_source": 40, "max_target": 4}
# Name → settings. A neural model is given a tiny backbone.
MODELS = {
    "previous": {},
    "linear": {},
    "retrieval": {},
    "popular": {},
    "popular-topics": {},
    "onepass": {"epochs": 4, "learning_rate": 1e-3, "network_weight": 1e6, "neighbours": 0, "samples": 2},
    "unimind-n": SMALL | {"tuning_epochs": 1},
    "seq2seq": SMALL,
    "encoder": SMALL,
    "plato-prompt": SMALL,
}
OTHER = {
    "text": "完全不同的一句话",
    "acts": (Act("task", "别的话题", ("别的属性",), "别的目标"),),
    "items": (Item("别的", "别的"),),
    "knowledge": (Triple("别的话题", "别的属性", "别的值"),),
    "profile_updates": (ProfileEntry("别的键", "别的值"),),
}


def created(name, request, dialogues):
    recipe = resolve(name, MODELS[name])
    if hasattr(recipe.settings, "backbone"):
        fixture = request.getfixturevalue
        backbone = fixture("tiny_bert") if name == "onepass" else fixture("backbones")["bert"]
        recipe = resolve(name, {"backbone": backbone, **MODELS[name]})
    catalogue = Corpus.from_dialogues(dialogues).catalogue
    return recipe, recipe.create(Context(tasks=recipe.cls.tasks, catalogue=catalogue))


@pytest.fixture(scope="module", params=MODELS)
def trained(request, sample):
    recipe, model = created(request.param, request, sample)
    model.fit(Training(Material(sample[:8])))
    return recipe, model


def predictions(model, source):
    examples = [sample.example for sample in samples([source], model.tasks)]
    outputs = model.predict(examples)
    return {(example.task, example.turn): output for example, output in zip(examples, outputs, strict=True)}


@pytest.mark.usefixtures("float32")
def test_no_prediction_changes_with_its_gold_answer_or_a_later_turn(trained, sample):
    _, model = trained
    source = sample[20]
    before = predictions(model, source)
    offer = next(number for number, turn in enumerate(source.turns) if turn.items)
    answers = {"nlu": ["acts"], "dap": OTHER, "goal": OTHER, "response": OTHER, "nlg": ["text"]}
    answers |= {"topic": ["text", "items", "knowledge"], "item": ["text", "knowledge"]}
    for task in model.tasks:
        number = offer + 1 if task == "nlu" else offer
        changed = replace(source.turns[number], **{field: OTHER[field] for field in answers[task]})
        later = tuple(replace(turn, **OTHER) for turn in source.turns[number + 1 : number + 4])
        after = predictions(
            model, replace(source, id="other", turns=(*source.turns[:number], changed, *later))
        )
        earlier = [key for key in before if key[1] < number]
        assert [after[key] for key in [*earlier, (task, number)]] == [
            before[key] for key in [*earlier, (task, number)]
        ]


def test_a_saved_model_predicts_the_same(trained, sample, tmp_path):
    recipe, model = trained
    save_model(model, recipe, tmp_path)
    assert predictions(load_model(tmp_path), sample[21]) == predictions(model, sample[21])


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize(
    "learned_from", [[], [dialogue("bare", "你好", "你好呀")]], ids=["nothing", "no labels"]
)
def test_a_model_with_next_to_no_data_still_answers(name, learned_from, request):
    offer = Turn("bot", "看这个", acts=(Act("recommendation", "活着"),), items=(Item("7", "活着"),))
    source = dialogue("d", Turn("user", "[SEP] \0end 😀" * 200, acts=(Act("chitchat"),)), offer, offer)
    _, model = created(name, request, [source])
    model.fit(Training(Material(learned_from)))
    assert {task for task, _ in predictions(model, source)} == set(model.tasks)
