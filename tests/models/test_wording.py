import pytest
from hypothesis import given
from hypothesis import strategies as st

from mgcrs_data.models.wording.consensus import Reply, consensus
from mgcrs_data.models.wording.slots import shortened, template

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


def test_consensus_is_the_sound_reply_closest_to_the_weighted_rest():
    texts = ["好的再见", "好的", "再见", "明天有雨"]
    assert consensus([Reply(text) for text in texts]) == "好的再见"
    assert consensus([Reply(text, sound=text != "好的再见") for text in texts]) == "好的"
    assert consensus([Reply(text, 5 if text == "明天有雨" else 1) for text in texts]) == "明天有雨"
