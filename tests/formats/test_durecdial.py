import json
import re
from contextlib import suppress
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mgcrs_data.corpus import Act, Corpus, Item, ProfileEntry, Triple, validate
from mgcrs_data.corpus.identity import bare, fingerprint
from mgcrs_data.errors import DataError
from mgcrs_data.formats import convert
from mgcrs_data.formats.durecdial import to_dialogue
from mgcrs_data.formats.durecdial.plan import title
from mgcrs_data.formats.durecdial.text import strip_markers, written

FILES = {"1.0": "durecdial1/dev.txt", "zh": "durecdial2/zh_dev.txt", "en": "durecdial2/en_dev.txt"}
PLAN = "[1] 问答 ( 问 『 巩俐 』 ) --> [2] 电影 推荐 ( 推荐 『 活着 』 ， 再 推荐 『 归来 』 ) --> [3] 再见"


@pytest.fixture(scope="module")
def records(shared):
    return {
        key: list(map(json.loads, (shared / path).read_bytes().splitlines())) for key, path in FILES.items()
    }


@pytest.fixture(scope="module")
def converted(records):
    return {key: list(map(to_dialogue, rows)) for key, rows in records.items()}


@pytest.mark.parametrize(
    ("key", "language", "counts"),
    [
        ("1.0", "zh", (710, 10865, 5454, 258)),
        ("zh", "zh", (610, 9517, 4779, 201)),
        ("en", "en", (610, 9517, 4779, 201)),
    ],
)
def test_every_dialogue_and_turn_arrives_valid(converted, key, language, counts):
    dialogues = converted[key]
    turns = [turn for d in dialogues for turn in d.turns]
    opened = sum(d.turns[0].speaker == "bot" for d in dialogues)
    assert (len(dialogues), len(turns), sum(turn.speaker == "bot" for turn in turns), opened) == counts
    assert {d.language for d in dialogues} == {language}
    assert validate(Corpus.from_dialogues(dialogues)).errors == []
    assert not [turn.text for turn in turns if re.search(r"\[\d\]|\xa0|20 18", turn.text)]


def agreement(derived, given_labels):
    by_text = {fingerprint(t.text for t in d.turns): d for d in derived}
    pairs = [
        (ours.acts[0], theirs.acts[0])
        for d in given_labels
        for ours, theirs in zip(by_text[fingerprint(t.text for t in d.turns)].turns, d.turns, strict=True)
    ]
    sets = [(set(a.attributes), set(b.attributes)) for a, b in pairs]
    return {
        "goal": mean(a.goal == b.goal for a, b in pairs),
        "topic": mean(a.topic == b.topic for a, b in pairs),
        "attributes": mean(2 * len(a & b) / (len(a) + len(b)) for a, b in sets if a or b),
    }


def test_derived_labels_agree_with_those_of_release_2(converted):
    # The rules were written on the first half.
    scores = agreement(converted["1.0"], converted["zh"][305:])
    assert scores["goal"] >= 0.99
    assert scores["topic"] >= 0.93
    assert scores["attributes"] >= 0.72


def test_a_derived_label_uses_nothing_of_a_later_turn(records, converted):
    for record, whole in list(zip(records["1.0"], converted["1.0"], strict=True))[::10]:
        for end in range(1, len(whole.turns)):
            assert (
                to_dialogue(record | {"conversation": record["conversation"][:end]}).turns
                == whole.turns[:end]
            )


def test_a_turn_of_release_2_has_its_act_item_and_triples(converted):
    first = converted["zh"][0]
    assert first.situation == "聊天时间:2018-10-4 上午7:00 星期四"
    assert first.knowledge == ()
    assert first.turns[1].acts == (Act("task", None, ("天气",), "问天气"),)
    assert [turn.items for turn in first.turns if turn.items] == [(Item(n, n),) for n in ("烤鱼", "万州烤鱼")]
    assert first.turns[11].acts == (Act("recommendation", "万州烤鱼", ("评分",), "兴趣点推荐"),)
    assert first.turns[11].knowledge == (Triple("万州烤鱼", "评分", "3.9"),)
    assert converted["en"][0].turns[1].acts == (Act("task", None, ("Weather",), "Ask about weather"),)


@pytest.mark.parametrize(("key", "entry"), [("zh", ("姓名", "任晓倩")), ("en", ("Name", "Xiaoqian Ren"))])
def test_what_the_bot_asks_for_is_unknown_until_the_answer(converted, key, entry):
    dialogue = converted[key][1]
    assert ProfileEntry(*entry) not in dialogue.profile_at(5)
    assert dialogue.turns[5].profile_updates == (ProfileEntry(*entry),)


def test_triples_cut_at_a_space_are_mended(converted):
    triples = {triple for d in converted["1.0"] for triple in d.knowledge}
    assert not [triple for triple in triples if " " in triple.relation]
    assert {"Like That", "十二生肖 (Live)"} <= {triple.subject for triple in triples}
    assert "喜欢的新闻" in {triple.relation for triple in triples}


@pytest.mark.parametrize(
    ("line", "turn", "goal"),
    [(11, 14, "再见"), (63, 10, "问User爱好"), (269, 12, "再见"), (352, 7, "新闻推荐")],
)
def test_a_repeated_marker_is_read_in_context(converted, line, turn, goal):
    assert converted["1.0"][line - 1].turns[turn].acts[0].goal == goal


@pytest.mark.parametrize(
    ("raw", "number", "text"),
    [
        ("[2] 好 的", 2, "好的"),
        ("[1] [1] 好", 1, "好"),
        ("[ 4 好", 4, "好"),
        ("4 ] 好", 4, "好"),
        ("[ 3 个 傻瓜 ] 好看", None, "[3个傻瓜]好看"),
        ("[ 2046 ] 好看", None, "[2046]好看"),
        ("20 18 年 的 Like That", None, "2018年的Like That"),
        ("爱情   喜剧\xa0片", None, "爱情 喜剧片"),
    ],
)
def test_markers_and_word_spaces_go(raw, number, text):
    found, rest = strip_markers(raw)
    assert (found, written(rest, "zh")) == (number, text)


def test_a_goal_takes_up_its_items_in_turn_under_either_key_spelling():
    said = ["[1] 巩俐 多高", "很 高", "好", "[2] 看 活着 吧", "看过", "那 看 归来", "[3] 再见"]
    dialogue = to_dialogue({"goals": PLAN, "kg": [["巩俐", "身高", "168cm"]], "conversation": said, "by": 7})
    assert [turn.acts[0].topic for turn in dialogue.turns] == ["巩俐"] * 3 + ["活着", "活着", "归来", None]
    assert [item.name for turn in dialogue.turns for item in turn.items] == ["活着", "归来"]
    assert dialogue.turns[0].acts[0] == Act("qa", "巩俐", ("身高",), "问答", "derived")
    assert json.loads(dialogue.extra) == {"goal": PLAN, "by": 7}


def test_news_is_no_item_and_its_topic_is_the_star(converted):
    turns = [turn for d in converted["1.0"] for turn in d.turns]
    news = [turn for turn in turns if turn.acts[0].goal == "新闻推荐"]
    assert "周杰伦" in {turn.acts[0].topic for turn in news}
    assert (sum(len(turn.items) for turn in news), sum(len(turn.items) for turn in turns)) == (0, 728)


def test_a_goal_has_one_name_however_it_is_spelled():
    plan = "[1]问天气(User主动)-->[2]poi推荐(Bot推荐在 『大清花饺子』 订 『糖醋排骨』)"
    turn = to_dialogue({"goals": plan, "conversation": ["[1]冷吗", "[2]去 『大清花饺子』 吧"]}).turns[1]
    assert (turn.acts[0].goal, turn.items[0].name) == ("兴趣点推荐", "大清花饺子")


def test_the_baselines_goals_fall_on_their_turns_though_its_lists_are_short(public):
    dialogues = list(public("durecdial", "durecdial1-baseline"))
    turns = [turn for d in dialogues for turn in d.turns]
    assert sum(d.turns[0].speaker == "bot" for d in dialogues) == 35
    assert all(turn.acts for turn in turns)
    names = [entry.value in turn.text for turn in turns for entry in turn.profile_updates]
    assert names == [True] * 12
    assert mean(title(item.name) in bare(turn.text) for turn in turns for item in turn.items) > 0.95
    assert {turn.acts[0].topic for turn in dialogues[0].turns} == {"吴亦凡", None}


def test_the_baselines_markers_place_its_goals_and_else_a_short_list_labels_nothing(write, caplog):
    goals = [[" 问 天气 ", "", " 问 天气 "], [" 美食 推荐 ", "", " 问 天气 "]]
    marked = {"goal": goals, "label": "user", "conversation": ["[1] 冷 吗", "冷", "哦", "[2] 吃 鱼"]}
    bare_record = marked | {"conversation": ["冷 吗", "冷", "哦", "吃 鱼"]}
    first, second = convert("auto", write("dev.txt", [marked, bare_record]))
    assert [(t.acts[0].goal, t.acts[0].topic) for t in first.turns[2:]] == [
        ("问天气", None),
        ("美食推荐", None),
    ]
    assert [(turn.speaker, turn.acts) for turn in second.turns[:2]] == [("user", ()), ("bot", ())]
    assert f"does not fit the turns, and so no labels: {second.id}" in caplog.text


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"goal": PLAN}, "conversation"),
        ({"goal": PLAN, "conversation": []}, "empty"),
        ({"goal": "[1] 订 机票", "conversation": ["好"]}, "订 机票"),
        ({"conversation": ["好"], "goal_type_list": [], "goal_topic_list": [], "knowledge": []}, "0 goals"),
    ],
)
def test_a_broken_record_names_its_cause(record, cause):
    with pytest.raises(DataError, match=cause):
        to_dialogue(record)


PIECES = st.sampled_from(
    ["[1]", "[2]", "[ 3", "0 ]", "-->", "『", "』", "(", "电影 推荐", "再见", " ", "\xa0", "a", "²"]
)
SOUP = st.lists(PIECES, max_size=9).map("".join)


@given(SOUP | st.just(PLAN), st.lists(SOUP, min_size=1, max_size=5), st.lists(st.tuples(SOUP, SOUP, SOUP)))
def test_any_plan_and_markers_give_a_dialogue_or_a_clear_error(plan, said, triples):
    with suppress(DataError):
        assert len(to_dialogue({"goal": plan, "conversation": said, "knowledge": triples}).turns) == len(said)
