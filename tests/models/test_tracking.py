import pytest
from msgspec.structs import replace

from mgcrs_data import bench
from mgcrs_data.corpus import Corpus
from mgcrs_data.dialogue import Conversation
from mgcrs_data.models import Context, Training, resolve
from mgcrs_data.tasks import Material, samples

TASKS = ("nlu", "dap", "goal")


def fitted(name, dialogues, history, catalogue=(), tasks=TASKS):
    model = resolve(name).create(Context("zh", tasks, 0, catalogue, None, history))
    model.fit(Training(Material(dialogues, history=history)))
    return model


def headlines(model, dialogues):
    posed = samples(dialogues, TASKS, history=model.context.history)
    scores = bench.score(posed, model.predict([sample.example for sample in posed]), slices=False)
    return [scores[task].metrics["accuracy" if task == "goal" else "type_acc"].value for task in TASKS]


@pytest.fixture(scope="module")
def linear(durecdial):
    return fitted("linear", durecdial[:100], "text", Corpus.from_dialogues(durecdial).catalogue)


def test_from_text_alone_linear_plans_far_better_than_blind(linear, durecdial):
    nlu, dap, goal = headlines(linear, durecdial[100:250])
    assert (nlu > 0.97, dap > 0.92, goal > 0.88) == (True, True, True)
    assert max(headlines(fitted("blind", durecdial[:100], "text"), durecdial[100:250])) < 0.85


def test_the_tracker_finds_the_goals_topics_and_offers_of_earlier_turns(linear, durecdial):
    last = [samples([one], ["dap"], history="text")[-1] for one in durecdial[100:150]]
    tracked = linear.tracker.track([sample.example for sample in last])
    pairs = [
        pair
        for e, s in zip(tracked, last, strict=True)
        for pair in zip(e.history, s.labelled.history, strict=True)
    ]
    offers = [ours.items == gold.items for ours, gold in pairs if gold.items]
    assert sum(ours.acts[0].goal == gold.acts[0].goal for ours, gold in pairs) > 0.9 * len(pairs)
    assert sum(ours.acts[0].topic == gold.acts[0].topic for ours, gold in pairs) > 0.85 * len(pairs)
    assert sum(offers) > 0.8 * len(offers)


@pytest.mark.parametrize("history", ["gold", "text"])
def test_blind_answers_the_same_whatever_is_said(sample, history):
    mute = [replace(one, turns=tuple(replace(turn, text="嗯") for turn in one.turns)) for one in sample]

    def outputs(dialogues):
        posed = samples(dialogues[20:24], TASKS, history=history)
        return fitted("blind", dialogues[:20], history).predict([one.example for one in posed])

    assert outputs(sample) == outputs(mute)


def test_in_a_chat_a_model_gets_the_history_that_it_was_trained_with(sample):
    model, asked = fitted("previous", sample[:5], "text"), []
    predict, model.predict = model.predict, lambda examples: asked.extend(examples) or predict(examples)
    chat = Conversation(model)
    for text in ("你好", "再见"):
        chat.say(text)
    assert all(turn.acts for turn in chat.dialogue.turns)
    assert {turn.acts for example in asked for turn in example.history} == {()}
