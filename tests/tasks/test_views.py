import msgspec
import pytest
from builders import dialogue, dialogues, turns
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from mgcrs_data.corpus import Act, Item, ProfileEntry, Triple, Turn
from mgcrs_data.formats import convert
from mgcrs_data.tasks import TASKS, Material, TopicChoice, example_at, samples, with_history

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


@given(dialogues)
def test_text_history_takes_the_earlier_labels_and_updates_and_nothing_else(source):
    for gold, text in zip(samples([source], TASKS), samples([source], TASKS, history="text"), strict=True):
        history = tuple(Turn(turn.speaker, turn.text) for turn in gold.example.history)
        assert text.example == replace(gold.example, history=history, profile=source.profile)
        assert text.example == with_history(gold.example, "text")
        assert (text.labelled, text.answer) == (gold.example, gold.answer)


def test_the_keys_that_hold_the_items_are_background_whether_or_not_they_come_up():
    name, dish, place = (
        ProfileEntry("姓名", "小王"),
        ProfileEntry("同意的美食", "烤鱼"),
        ProfileEntry("poi", "店"),
    )
    turns = (replace(FILM.turns[0], profile_updates=(place,)), *FILM.turns[1:])
    source = replace(FILM, corpus="durecdial", profile=(name, dish), turns=turns)
    assert "ProfileEntry" not in repr(examples(source)).replace(repr(name), "")
    assert example_at(source, 1, "dap").profile == (name,)
    assert examples(source, background=True)["dap", 1].profile == (name, dish, place)
    assert examples(replace(source, corpus="mine"))["dap", 1].profile == (name, dish, place)


@pytest.mark.parametrize(
    ("earlier", "asked"),
    [
        (Turn("user", "Anything uplifting? It is raining."), ["1", "2", "3"]),
        (Turn("user", "I liked Up a lot"), ["2", "3"]),
        (Turn("user", "看过《活着》吗"), ["1", "3"]),
        (Turn("user", "Hm", acts=(Act("qa", "活着"),)), ["1", "3"]),
        (Turn("bot", "Hm", items=(Item("3", "It"),)), ["1", "2"]),
        (Turn("bot", "Hm", knowledge=(Triple("葛优", "主演", "活着"),)), ["1", "3"]),
    ],
)
def test_item_asks_only_for_what_the_dialogue_has_not_named(earlier, asked):
    items = (Item("1", "Up (2009)"), Item("2", "活着(1994)"), Item("3", "It"))
    *_, worded, ranked = samples([dialogue("d", earlier, Turn("bot", "These", items=items))], ["nlg", "item"])
    assert (list(ranked.gold), worded.example.items) == (asked, items)


def test_a_star_in_the_news_is_no_item_in_a_corpus_that_was_converted_as_if_it_were():
    news = Turn(
        "bot", "看新闻", acts=(Act("recommendation", "周迅", goal="新闻推荐"),), items=(Item("周迅", "周迅"),)
    )
    source = dialogue("d", "你好", news, corpus="durecdial")
    assert (len(samples([source], ["item"])), len(samples([source], ["item"], earlier_rules=True))) == (0, 1)


@pytest.mark.parametrize("file", ["durecdial2/zh_dev.txt", "durecdial2/en_dev.txt", "durecdial1/dev.txt"])
def test_no_item_of_durecdial_can_be_read_off_its_example(shared, file):
    posed = samples(convert("durecdial", [shared / file]), ["item"])
    assert len(posed) > 640
    for sample in posed:
        (name,) = sample.gold
        assert name not in [entry.value for entry in sample.example.profile]
        assert not any(name in turn.text for turn in sample.example.history)
