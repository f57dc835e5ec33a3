import msgspec
import pytest
from builders import dialogue, dialogues, turns
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from mgcrs_data.corpus import Act, Item, ProfileEntry, Triple, Turn
from mgcrs_data.tasks import TASKS, Material, TopicChoice, example_at, samples

ASK = Act("qa", "巩俐", ("代表作",), "问答")
OFFER = (Act("recommendation", "活着", ("导演",), "电影推荐"), Act("chitchat", "往事", (), "谈论"))
FILM = dialogue(
    "d",
    Turn(
        "user",
        "巩俐演过什么",
        "[1] RAW",
        (ASK,),
        (),
        (Triple("巩俐", "代表作", "ANSWER"),),
        (ProfileEntry("喜欢", "巩俐"),),
    ),
    Turn(
        "bot", "看活着吧", "[2] RAW", OFFER, (Item("7", "活着(1994)"),), (Triple("活着", "导演", "张艺谋"),)
    ),
    Turn("user", "好"),
    Turn("bot", "LAST"),
    knowledge=(Triple("z", "r", "BACKGROUND"), Triple("a", "r", "BACKGROUND")),
    extra='{"plan": "EXTRA"}',
)


def examples(source, **options):
    return {(s.example.task, s.example.turn): s.example for s in samples([source], TASKS, **options)}


def test_a_turn_is_an_example_only_of_the_tasks_that_it_has_answers_for():
    assert list(examples(FILM)) == [
        ("nlu", 0),
        *((task, 1) for task in TASKS[1:]),
        ("nlg", 3),
        ("response", 3),
    ]


@pytest.mark.parametrize("hidden", ["RAW", "EXTRA", "ANSWER", "BACKGROUND"])
def test_neither_examples_nor_training_samples_hold_what_leaks(hidden):
    assert hidden.encode() in msgspec.json.encode(FILM)
    assert hidden.encode() not in msgspec.json.encode(Material([FILM]).samples(*TASKS))


def test_background_is_seen_only_on_request_and_then_sorted():
    assert {e.background for e in examples(FILM, background=True).values()} == {FILM.knowledge[::-1]}


def test_the_profile_holds_only_earlier_updates():
    assert examples(FILM)["nlu", 0].profile == ()
    assert examples(FILM)["dap", 1].profile == (ProfileEntry("喜欢", "巩俐"),)


@pytest.mark.parametrize(
    ("task", "given_"),
    [
        ("dap", {}),
        ("goal", {}),
        ("topic", {"goals": ("电影推荐", "谈论")}),
        ("item", {"goals": ("电影推荐", "谈论"), "topics": ("往事",)}),
        ("nlg", {"acts": OFFER, "items": FILM.turns[1].items, "knowledge": FILM.turns[1].knowledge}),
    ],
)
def test_each_task_sees_just_its_share_of_the_target_turn(task, given_):
    blind = examples(FILM)["response", 1]
    assert "活着" not in repr(blind)
    assert examples(FILM)[task, 1] == replace(blind, task=task, **given_) == example_at(FILM, 1, task)


def test_gold_outputs_have_the_shape_of_predictions():
    topics = ("活着", "往事")
    assert [sample.gold for sample in samples([FILM], TASKS)][:7] == [
        ASK,
        OFFER[0],
        "看活着吧",
        ("电影推荐", "谈论"),
        TopicChoice(topics, topics),
        ("7",),
        "看活着吧",
    ]


@given(dialogues, st.lists(turns, min_size=1, max_size=3))
def test_no_example_changes_with_a_later_turn(source, later):
    longer = examples(replace(source, turns=source.turns + tuple(later)))
    assert all(longer[key] == example for key, example in examples(source).items())


def test_a_kbqa_pair_shows_its_question_alone_and_serves_no_other_task():
    pair = replace(FILM, corpus="kbqa", turns=FILM.turns[:2])
    (sample,) = samples([pair], [*TASKS, "kbqa"], background=True)
    assert (sample.example.task, sample.example.utterance, sample.gold) == (
        "kbqa",
        "巩俐演过什么",
        "看活着吧",
    )
    assert "Triple" not in repr(sample)
