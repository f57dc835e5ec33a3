import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from mgcrs_data.corpus import Act, Item, Triple, Turn
from mgcrs_data.models.nlg.fact_check import FactCheck
from mgcrs_data.models.nlg.mbr import Reply, bag, best_expected_f1, mbr_select
from mgcrs_data.models.nlg.reply_index import ReplyIndex
from mgcrs_data.models.nlg.reranker import well_formed
from mgcrs_data.models.slots import shortened, spoken, template
from mgcrs_data.tasks import Example, Sample

REVIEW = "很有中国味儿的一部好莱坞动画片，画面也漂亮，值得带孩子去看"


def shown(text, slots, loosely=False):
    return "".join(f"<{part.slot}>" if part.slot else part.text for part in template(text, slots, loosely))


@pytest.mark.parametrize(
    ("text", "slots", "expected"),
    [
        ("万州烤鱼的烤鱼好", {"topic": "万州烤鱼", "object": "烤鱼"}, "<topic>的<object>好"),
        ("15个人给了5分", {"object": "5"}, "15个人给了<object>分"),
        ("Upon Up", {"topic": "Up"}, "Upon <topic>"),
        ("听中国魂吧", {"item": "中国魂 (Live)"}, "听<item>吧"),
        ("他生于1961年7月10日。", {"object": "1961-7-10"}, "他生于<object>。"),
        ("She's an honest and kind actress.", {"object": "The honest and kind actor"}, "She's an <object>."),
        ("是很有中国味儿的一部动画片。", {"object": REVIEW}, "是很有中国味儿的一部动画片。"),
    ],
)
def test_a_reply_is_cut_at_the_values_that_it_repeats(text, slots, expected):
    assert shown(text, slots) == expected


def test_a_loose_template_takes_a_part_of_a_long_fact():
    assert shown("是很有中国味儿的一部动画片。", {"object": REVIEW}, loosely=True) == "是<object>。"


TEXT = st.text("好的a1 ，()", max_size=12)


@given(TEXT, st.dictionaries(st.sampled_from(["topic", "object 1", "object 2"]), TEXT), st.booleans())
def test_a_template_loses_no_text(text, slots, loosely):
    assert "".join(part.text for part in template(text, slots, loosely)) == text


def test_a_long_value_ends_with_a_clause_and_never_inside_a_number():
    assert shortened(REVIEW, 5) == "很有中国味儿的一部好莱坞动画片"
    assert shortened("评分高达7.65分。", 5) == "评分高达7.65分"


def test_mbr_selects_the_sound_reply_closest_to_the_weighted_rest():
    texts = ["好的再见", "好的", "再见", "明天有雨"]
    assert mbr_select([Reply(text) for text in texts]) == "好的再见"
    assert mbr_select([Reply(text, sound=text != "好的再见") for text in texts]) == "好的"
    assert mbr_select([Reply(text, 5 if text == "明天有雨" else 1) for text in texts]) == "明天有雨"
    assert mbr_select([Reply(text, sound=False) for text in texts]) == ""


HEIGHT = Act("qa", "成龙", ("身高",))


def asked(text="你好", act=HEIGHT, knowledge=(), situation=None):
    history = (Turn("user", text),)
    given = {"history": history, "acts": (act,), "knowledge": knowledge, "situation": situation}
    return Example(dialogue="new", turn=1, task="nlg", language="zh", **given)


def told(id_, name, value, reply):
    example = asked(act=Act("qa", name, ("身高",)), knowledge=(Triple(name, "身高", value),))
    return Sample(replace(example, dialogue=id_), Turn("bot", reply))


def test_a_neighbour_takes_the_new_values_and_the_own_dialogue_can_be_excluded():
    taught = [told("a", "张学友", "176cm", "张学友有176cm高"), told("b", "刘德华", "174cm", "174cm吧")]
    neighbours = ReplyIndex.fit(taught)
    (found,) = neighbours.search([asked(knowledge=(Triple("成龙", "身高", "很高"),))], 5)
    assert {(match.text, match.sound) for match in found} == {("成龙有很高", True), ("很高吧", True)}
    assert [
        match.number for match in neighbours.search([taught[0].example], 5, exclude_same_dialogue=True)[0]
    ] == [1]


def test_the_date_and_the_hour_are_those_of_the_situation():
    clock = Act("qa", goal="问时间")
    taught = Sample(
        asked(act=clock, situation="2018-10-4 晚上22:00"), Turn("bot", "是2018年10月4日晚上22:00")
    )
    (found,) = ReplyIndex.fit([taught]).search([asked(act=clock, situation="2019-1-23 上午7:00")], 1)
    assert found[0].text == "是2019年1月23日上午7:00"


@pytest.mark.parametrize(
    ("reply", "faithful"),
    [
        ("成龙身高174cm", True),
        ("成龙身高176cm", False),
        ("174cm，比张学友矮", False),
        ("他不高", False),
        ("174cm，三十岁了", False),
        ("她有174cm", False),
        ("174cm, he is tall", False),
        ("174cm，看《醉拳》吧", True),
        ("174cm，看《英雄》吧", False),
    ],
)
def test_a_faithful_reply_states_its_fact_and_nothing_of_another_dialogue(reply, faithful):
    names = FactCheck.fit([told("a", "张学友", "176cm", "176cm")], 0.8)
    example = asked("醉拳的主演多高", knowledge=(Triple("成龙", "身高", "174cm"),))
    assert names.judge(example, None)(reply) == faithful


@given(st.lists(TEXT, min_size=1, max_size=5), TEXT)
def test_the_best_expected_f1_is_that_of_a_whole_candidate(texts, gold):
    def f1(text):
        return len(bag(text) & bag(gold)) / (len(bag(text)) + len(bag(gold)) + 1e-9)

    chosen = best_expected_f1(texts, dict.fromkeys(bag(gold), 1.0))
    assert chosen in texts
    assert f1(chosen) == pytest.approx(max(map(f1, texts)))


@pytest.mark.parametrize(
    ("fact", "reply"),
    [
        (Triple("张学友", "生日", "1961-7-10"), "今天是张学友的生日"),
        (
            Triple("张学友", "评论", "唱功了得，被称为歌神，现场比唱片还稳"),
            "歌神嘛，那就是他，人家唱功有目共睹，听过现场的朋友们都说好",
        ),
    ],
)
def test_a_reply_that_tells_its_fact_in_other_words_serves_only_that_fact(fact, reply):
    def example(fact):
        return asked(act=Act("knowledge", fact.subject, (fact.relation,)), knowledge=(fact,))

    index = ReplyIndex.fit([Sample(example(fact), Turn("bot", reply))])
    same, other = index.search([example(fact), example(Triple("成龙", fact.relation, "别的"))], 1)
    assert (same[0].sound, other[0].sound) == (True, False)


@pytest.mark.parametrize(
    ("value", "said"),
    [
        ("1961-07-10", "1961年7月10日"),
        ("香港电影金像奖_金像奖-最佳男主角", "香港电影金像奖最佳男主角"),
        ("华鼎奖_最佳女配角", "华鼎奖最佳女配角"),
        ("010-1234-56", "010-1234-56"),
        ("a_b", "a_b"),
    ],
)
def test_a_value_is_said_as_people_say_it(value, said):
    assert spoken(asked(knowledge=(Triple("a", "b", value),))).knowledge[0].object == said


def test_a_fact_may_stay_unsaid_if_training_replies_leave_it_so():
    example = asked(knowledge=(Triple("成龙", "身高", "174cm"),))
    assert FactCheck.fit([told("a", "张学友", "176cm", "你猜")], 0.8).judge(example, None)("你猜")


def test_a_reply_that_recommends_names_its_item():
    faithful = FactCheck.fit([], 0.8).judge(replace(asked(), items=(Item("1", "活着(1994)"),)), None)
    assert (faithful("看《活着》吧"), faithful("你会喜欢的")) == (True, False)


@pytest.mark.parametrize(
    "text", ["那名侦探柯南名侦探柯南", "配乐乐乐", "好的，好的", "It is good good.", "看《活着"]
)
def test_a_stutter_or_an_open_bracket_is_not_well_formed(text):
    assert not well_formed(text)
    assert well_formed("谢谢，去看看2000年的《活着》吧")
