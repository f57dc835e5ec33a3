import json

import pytest

from mgcrs_data.corpus import Act, Triple
from mgcrs_data.corpus.identity import bare
from mgcrs_data.errors import DataError
from mgcrs_data.formats import convert
from mgcrs_data.formats.durecdial.plan import title

PLAN = {
    "goal": [["START", "活着", "巩 俐"], ["活着", "主演", "巩 俐"]],
    "knowledge": [
        ["活着", "类型", "剧情"],
        ["活着", "领域", "电影"],
        ["巩 俐", "出生 日期", "1965 - 12 - 31"],
    ],
}
SAID = ["爱看 剧情 电影 吗", "爱看", "那 看 电影 活着", "谁 演 的", "巩 俐 ， 生于 1965年 12月31日"]


def test_a_turn_has_the_entities_that_have_been_named_and_the_triples_that_it_states(write):
    (dialogue,) = convert("auto", write("train.txt", [PLAN | {"conversation": SAID}]))
    assert [turn.speaker for turn in dialogue.turns[:2]] == ["bot", "user"]
    assert [turn.acts[0].topic for turn in dialogue.turns] == [None, None, "活着", None, "巩俐"]
    assert dialogue.turns[2].acts == (Act("knowledge", "活着", provenance="derived"),)
    assert dialogue.turns[4].text == "巩俐，生于1965年12月31日"
    assert dialogue.turns[4].knowledge == (
        Triple("巩俐", "出生日期", "1965-12-31"),
        Triple("活着", "主演", "巩俐"),
    )
    assert (len(dialogue.knowledge), dialogue.situation, json.loads(dialogue.extra)) == (
        4,
        None,
        {"goal": PLAN["goal"]},
    )


def test_a_sample_of_the_test_files_is_the_dialogue_up_to_its_response(write):
    records = [PLAN | {"conversation": SAID}, PLAN | {"history": SAID[:2], "response": SAID[2]}]
    whole, start = convert("auto", write("test_1.txt", records))
    assert start.turns == whole.turns[:3]


def test_a_sequel_does_not_announce_the_first_film(write):
    record = {
        "goal": [["START", "叶问 2", "叶问"]],
        "knowledge": [],
        "conversation": ["看 叶问 2", "叶问 比 叶问 2 好"],
    }
    (dialogue,) = convert("duconv", write("a.txt", [record]))
    assert [{act.topic for act in turn.acts} for turn in dialogue.turns] == [{"叶问2"}, {"叶问", "叶问2"}]


def test_no_label_of_the_public_file_names_a_topic_before_the_dialogue_does(public):
    reached = 0
    for dialogue in public("duconv", "duconv"):
        said, topics = "", set()
        for turn in dialogue.turns:
            said += bare(turn.text)
            topics |= {act.topic for act in turn.acts if act.topic} | {t.subject for t in turn.knowledge}
            assert all(title(topic) in said for topic in topics)
        reached += len(topics) == 2
    assert reached == 1_515


def test_duconv_and_durecdial_are_not_taken_for_each_other(shared):
    with pytest.raises(DataError, match="looks like DuConv"):
        convert("durecdial", shared / "duconv/dev.txt")
    with pytest.raises(DataError, match="looks like DuRecDial"):
        convert("duconv", shared / "durecdial1-baseline/train.txt")
