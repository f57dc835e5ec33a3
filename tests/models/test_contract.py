"""What holds for every model of the registry. `bench run` relies on it when it asks them all at once."""

import hashlib
import json

import pytest
from builders import dialogue
from msgspec.structs import replace

from mgcrs_data.bench.answering import turn_by_turn
from mgcrs_data.corpus import Act, Corpus, Item, ProfileEntry, Triple, Turn
from mgcrs_data.graph import Graph, GraphRow
from mgcrs_data.models import Context, Model, Settings, Training, load_model, resolve, save_model
from mgcrs_data.models.registry import MODELS, PARTS
from mgcrs_data.tasks import TASKS, Material, Sample, samples

PIPELINES = ["linear", "blind", "retrieval", "onepass"]
NAMES = [*(name for name in MODELS if name != "pipeline"), *PIPELINES, "popular-topics"]
# Each model takes those of these settings that it has.
SMALL = {"epochs": 1, "tuning_epochs": 1, "learning_rate": 1e-3, "batch_size": 32, "max_source": 40}
SMALL |= {"max_target": 4, "url": "http://localhost/v1", "cache": False}
OWN = {
    "onepass": {"epochs": 4, "batch_size": 0, "network_weight": 1e6, "neighbours": 0, "samples": 2},
    "causal-lm": {"epochs": 0, "demonstrations": 0},
    "endpoint": {"backbone": "echo"},
}
OTHER = {
    "text": "完全不同的一句话",
    "acts": (Act("task", "别的话题", ("别的属性",), "别的目标"),),
    "items": (Item("别的", "别的"),),
    "knowledge": (Triple("别的话题", "别的属性", "别的值"),),
    "profile_updates": (ProfileEntry("别的键", "别的值"),),
}


@pytest.fixture(scope="module", autouse=True)
def _a_server_whose_reply_is_a_hash_of_the_request():
    def complete(_, request):
        return hashlib.sha256(json.dumps(request["messages"]).encode()).hexdigest()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("mgcrs_data.models.llm.client.Client.complete", complete)
        yield


def created(name, request, dialogues, history="gold", graph=None):
    known = resolve(name).cls.settings_type.__struct_fields__
    settings = {key: value for key, value in SMALL.items() if key in known}
    if "backbone" in known:
        backbones = request.getfixturevalue("backbones")
        own = request.getfixturevalue("tiny_bert") if name == "onepass" else None
        settings["backbone"] = own or backbones["llama" if name == "causal-lm" else "bert"]
    if "encoder" in known:
        settings["encoder"] = request.getfixturevalue("backbones")["bert"] * (name == "onepass")
    recipe = resolve(name, settings | OWN.get(name, {}))
    catalogue = Corpus.from_dialogues(dialogues).catalogue
    return recipe, recipe.create(Context("zh", recipe.cls.tasks, 0, catalogue, graph, history))


# Text history shows a model less, so only those that then label the turns themselves could leak anew.
SETUPS = [*((name, "gold") for name in NAMES), *((name, "text") for name in PIPELINES)]


@pytest.fixture(scope="module", params=SETUPS, ids=" with ".join)
def trained(request, sample):
    """With a graph, unless it is the second time for this model."""
    name, history = request.param
    triples = {triple for one in sample for turn in one.turns for triple in turn.knowledge}
    rows = [GraphRow("movie", t.subject, t.relation, t.object, ()) for t in sorted(triples)]
    recipe, model = created(
        name, request, sample, history, Graph.from_rows(rows) if history == "gold" else None
    )
    model.fit(Training(Material(sample[:8], history=history)))
    return recipe, model


def posed(model, source):
    return [sample.example for sample in samples([source], model.tasks, history=model.context.history)]


def predictions(model, source):
    examples = posed(model, source)
    outputs = model.predict(examples)
    return {(example.task, example.turn): output for example, output in zip(examples, outputs, strict=True)}


def with_another_answer(turn, task):
    """The turn with everything changed that the task is not given."""
    if task == "topic":
        acts = tuple(replace(act, topic="别的话题", attributes=("别的属性",)) for act in turn.acts)
        return replace(turn, **OTHER | {"acts": acts})
    if task == "item":
        offered = {item.title for item in turn.items}
        acts = tuple(replace(act, topic="别的") if act.topic in offered else act for act in turn.acts)
        return replace(turn, **OTHER | {"acts": acts})
    given = {"nlu": ["text"], "nlg": ["acts", "items", "knowledge"]}.get(task, [])
    return replace(turn, **{field: value for field, value in OTHER.items() if field not in given})


def leaking_tasks(model, source):
    """Those for which a prediction changes with its own gold answer, or with a later turn."""
    offer = next(number for number, turn in enumerate(source.turns) if turn.items)
    source = replace(source, turns=source.turns[: offer + 4])
    before, leaking = predictions(model, source), []
    for task in model.tasks:
        number = offer + 1 if task == "nlu" else offer
        later = tuple(replace(turn, **OTHER) for turn in source.turns[number + 1 :])
        turns = (*source.turns[:number], with_another_answer(source.turns[number], task), *later)
        after = predictions(model, replace(source, turns=turns))
        keys = [(task, number), *(key for key in before if key[0] == task and key[1] < number)]
        if [after[key] for key in keys] != [before[key] for key in keys]:
            leaking.append(task)
    return leaking


@pytest.mark.usefixtures("float32")
def test_no_prediction_changes_with_its_gold_answer_or_a_later_turn(trained, sample):
    assert leaking_tasks(trained[1], sample[20]) == []


@pytest.mark.usefixtures("float32")
def test_asking_at_once_gives_what_asking_turn_by_turn_does(trained, sample):
    _, model = trained
    examples = [example for source in sample[20:22] for example in posed(model, source) if example.turn < 5]
    assert model.predict(examples) == turn_by_turn(model.predict, examples)


def test_every_part_of_the_registry_is_in_one_of_these_models():
    settings = [resolve(name).settings for name in PIPELINES]
    for kind, parts in PARTS.items():
        assert parts.keys() <= {getattr(one, kind) for one in settings}


class Copier(Model):
    """Reads each answer off the history of a later example."""

    def predict(self, examples):
        turns = max((example.history for example in examples), key=len)
        return [Sample(e, turns[e.turn]).gold if e.turn < len(turns) else None for e in examples]


def test_a_model_that_copies_its_answers_fails_in_every_task(sample):
    assert leaking_tasks(Copier(Settings(), Context()), sample[20]) == list(TASKS)


def test_a_saved_model_predicts_the_same(trained, sample, tmp_path):
    recipe, model = trained
    save_model(model, recipe, tmp_path)
    source = replace(sample[21], turns=sample[21].turns[:8])
    assert predictions(load_model(tmp_path), source) == predictions(model, source)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    ("learned_from", "history"),
    [([], "gold"), ([dialogue("bare", "你好", "你好呀")], "text")],
    ids=["nothing", "no labels"],
)
def test_a_model_with_next_to_no_data_still_answers(name, learned_from, history, request):
    offer = Turn("bot", "看这个", acts=(Act("recommendation", "活着"),), items=(Item("7", "活着"),))
    source = dialogue("d", Turn("user", "[SEP] \0end 😀" * 200, acts=(Act("chitchat"),)), offer, offer)
    _, model = created(name, request, [source], history)
    model.fit(Training(Material(learned_from, history=history)))
    assert {task for task, _ in predictions(model, source)} == set(model.tasks)
