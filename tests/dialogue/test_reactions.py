import pytest

from mgcrs_data.dialogue.reactions import reactions
from mgcrs_data.graph.names import Matcher

ITEMS = Matcher(["活着", "不要说话", "你好，李焕英", "Hero", "Us"])
NO, YES = [("Rejected", "活着")], [("Accepted", "活着")]


@pytest.mark.parametrize(
    ("text", "updates"),
    [
        *(
            (text, NO)
            for text in ["不喜欢", "我不太想看这部", "我看过了", "能换一个吗？", "不了", "不错，但是我看过了"]
        ),
        *((text, NO) for text in ["No.", "I don’t like it", "I've seen it", "Do you have something else?"]),
        *(
            (text, YES)
            for text in [
                "好的",
                "听起来不错",
                "我很喜欢这部电影",
                "没看过，一定去看",
                "Sounds good!",
                "I like it",
            ]
        ),
        *(
            (text, [])
            for text in [
                "导演是谁？",
                "好不好看",
                "你喜欢什么",
                "没看过",
                "你好",
                "Who made it?",
                "I don't know",
            ]
        ),
        ("我不喜欢剧情片，喜欢动作片", [("Dislikes", "剧情片"), *NO, ("Likes", "动作片")]),
        ("我最喜欢的明星是周杰伦啊", [("Likes", "周杰伦")]),
        ("我喜欢《不要说话》", [("Likes", "不要说话")]),
        ("不想看《你好，李焕英》", [("Rejected", "你好，李焕英")]),
        ("I love jazz, but I hate hero.", [("Likes", "jazz"), ("Rejected", "Hero")]),
    ],
)
def test_an_utterance_after_an_offer_updates_the_profile(text, updates):
    assert [(entry.key, entry.value) for entry in reactions(text, ["活着"], ITEMS.find, "en")] == updates


def test_with_nothing_on_offer_a_no_rejects_nothing():
    assert reactions("不了", [], ITEMS.find, "zh") == ()
