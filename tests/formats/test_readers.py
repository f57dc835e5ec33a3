import io
import json
import pickle
import zipfile
from pathlib import PurePosixPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mgcrs_data.corpus import Act, Item, ProfileEntry, Triple, overlap, stats, validate
from mgcrs_data.errors import DataError
from mgcrs_data.files import InputFile
from mgcrs_data.formats import convert
from mgcrs_data.formats.job import split_of


@pytest.mark.parametrize(
    ("format_", "path", "dialogues", "turns", "split"),
    [
        ("durecdial", "durecdial1", 710, 10_865, "dev"),
        ("durecdial", "durecdial2/zh_dev.txt", 610, 9_517, "dev"),
        ("durecdial", "durecdial2/en_dev.txt", 610, 9_517, "dev"),
        ("durecdial", "durecdial1-baseline", 100, 1_524, "train"),
        ("tgredial", "tgredial-original", 757, 9_764, "dev"),
        ("redial", "redial", 901, 11_157, "dev"),
        ("inspired", "inspired", 99, 2_053, "dev"),
        ("duconv", "duconv", 1_518, 13_752, "dev"),
        ("kdconv", "kdconv", 450, 9_321, "dev"),
        ("risawoz", "risawoz", 100, 1_318, "unsplit"),
        ("dulemon", "dulemon", 300, 4_814, "dev"),
    ],
)
def test_every_public_dialogue_arrives_is_valid_and_is_recognised(
    public, shared, format_, path, dialogues, turns, split
):
    corpus = public(format_, path)
    counts = stats(corpus)
    assert (counts.splits, counts.turns, counts.corpora) == ({split: dialogues}, turns, {format_: dialogues})
    assert not validate(corpus).errors
    assert convert("auto", shared / path).column("id") == corpus.column("id")


def test_all_of_release_2_is_found_in_release_1(public):
    second = public("durecdial", "durecdial2/zh_dev.txt")
    assert [id_ for id_, _ in overlap(second, public("durecdial", "durecdial1"))] == second.column("id")
    assert not overlap(second, public("dulemon", "dulemon"))


@pytest.mark.parametrize(
    ("name", "named", "split"),
    [
        ("all_train10000.json", True, "train"),
        ("valid_data.pkl", True, "dev"),
        ("EN_TEST.txt", True, "test"),
        ("我的测试集.csv", True, "test"),
        ("latest_device.txt", True, None),
        ("train_and_dev.txt", True, None),
        ("test/a.txt", False, "test"),
        ("home/dev/a.txt", True, None),
    ],
)
def test_a_split_is_read_from_whole_words_of_a_name(name, named, split):
    assert split_of(InputFile(name, PurePosixPath(name), None, named)) == split


@pytest.fixture
def tg_record(shared):
    record = json.loads((shared / "tgredial-one-record.json").read_text())
    return record | {
        key: {int(k): v for k, v in record[key].items()} for key in ("goal_path", "mentionMovies")
    }


def test_tgredial_has_an_act_per_action_and_topic_and_films_as_items(tg_record, write):
    tg_record["goal_path"][11] = ["Rec", "谈论", "山羊", "推荐电影", "机智的山羊"]
    (dialogue,) = convert("tgredial", write("train_data.pkl", pickle.dumps([tg_record])))
    turns = dialogue.turns
    assert (dialogue.id, dialogue.user_id, dialogue.split) == ("0", "0", "train")
    assert (turns[0].speaker, turns[0].acts) == ("bot", ())
    assert turns[3].acts == (Act("chitchat", "奖励", goal="拒绝"), Act("chitchat", "孩子", goal="谈论"))
    assert [act.topic for act in turns[9].acts] == ["回忆", "童年"]
    assert turns[10].acts[0] == Act("recommendation", None, goal="推荐电影")
    assert turns[10].items == (Item("2123620", "机智的山羊"),)
    assert json.loads(dialogue.extra)["mentionMovies"]["7"] == ["1295242", "精灵鼠小弟(1999)"]


def test_a_tgredial_label_goes_to_the_first_of_two_turns_with_one_number(tg_record, write):
    tg_record["messages"][7]["local_id"] = 7
    (dialogue,) = convert("tgredial", write("a.pkl", pickle.dumps([tg_record])))
    assert [(len(turn.acts), len(turn.items)) for turn in dialogue.turns[6:8]] == [(1, 1), (0, 0)]


def test_tgredial_takes_the_files_beside_it_and_no_history_from_the_future(tg_record, write):
    write("user2topicsent.pkl", pickle.dumps({"0": {"我喜欢动画"}}))
    write(
        "movies_with_mentions.csv", "\ufeffglobal_id,movieName,db_id,db_id\n0,甲(0),11,11\n1,乙(1999),12,12\n"
    )
    write("test_identity2history.pkl", pickle.dumps({"0/11": [1, 0], "0/7": [2, 1]}))
    corpus = convert("tgredial", write("test_data.pkl", pickle.dumps([tg_record])))
    assert next(iter(corpus)).profile == (
        ProfileEntry("persona", "我喜欢动画"),
        ProfileEntry("watched", "乙"),
    )
    assert corpus.catalogue[:2] == (Item("11", "甲"), Item("12", "乙"))
    assert [source.licence for source in corpus.sources] == ["Apache-2.0"] * 4


def test_the_public_tgredial_has_its_catalogue_and_profiles(public):
    corpus = public("tgredial", "tgredial-original")
    assert (len(corpus.catalogue), stats(corpus).recommendations) == (33_834, 2_271)
    assert all(dialogue.profile for dialogue in corpus)
    watched = [entry.value for dialogue in corpus for entry in dialogue.profile if entry.key == "watched"]
    assert watched[:2] == ["生命的证据", "末路鸳鸯"]
    assert set(watched) <= {item.name for item in corpus.catalogue}


def test_the_order_of_tgredials_catalogue_does_not_tell_which_films_are_recommended(public):
    corpus = public("tgredial", "tgredial-original")
    recommended = {item.id for dialogue in corpus for turn in dialogue.turns for item in turn.items}
    second_half = corpus.catalogue[len(corpus.catalogue) // 2 :]
    assert sum(item.id in recommended for item in second_half) > len(recommended) / 4


def test_a_watched_film_without_a_name_is_left_out_and_counted(tg_record, write, caplog):
    write("test_identity2history.pkl", pickle.dumps({"0/7": [5, 33834]}))
    (dialogue,) = convert("tgredial", write("test_data.pkl", pickle.dumps([tg_record])))
    assert dialogue.profile == ()
    assert "1 dialogue has watched films that no movies_with_mentions.csv names" in caplog.text


def test_kdconv_turns_with_triples_are_knowledge(public):
    dialogue = next(iter(public("kdconv", "kdconv")))
    film = "恋恋笔记本（美国2004年尼克·卡索维茨导演爱情片）"
    assert (dialogue.turns[0].speaker, dialogue.turns[0].acts) == (
        "user",
        (Act("chitchat", provenance="derived"),),
    )
    assert dialogue.turns[2].acts == (Act("knowledge", film, ("制片成本",)),)
    assert dialogue.turns[2].knowledge == (Triple(film, "制片成本", "2900万美元"),)
    assert (json.loads(dialogue.extra), dialogue.knowledge) == ({"domain": "film", "name": film}, ())


def test_a_risawoz_topic_is_the_entity_once_it_is_named_and_else_the_domain(public, shared):
    dialogue = next(iter(public("risawoz", "risawoz")))
    topics = ["电视剧"] * 5 + ["四重奏"] * 7 + ["电影"] * 3 + ["血洗鳄鱼仇"] * 5 + [None] * 2
    assert [turn.acts[0].topic for turn in dialogue.turns] == topics
    assert dialogue.turns[5].items == (Item("四重奏", "四重奏"),)
    assert dialogue.turns[6].acts == (Act("task", "四重奏", ("首播时间",), "Request", "derived"),)
    raw, extra = json.loads((shared / "risawoz/zh_fewshot.json").read_text())[0], json.loads(dialogue.extra)
    for exchange, user, bot in zip(extra["dialogue"], dialogue.turns[::2], dialogue.turns[1::2], strict=True):
        exchange |= {"user_utterance": user.text, "system_utterance": bot.text}
    assert extra | {"dialogue_id": dialogue.id} == raw


def test_risawoz_files_that_overlap_the_official_splits_are_passed_over(write, tmp_path):
    for name in ("all_dev600.json", "all_test600_new.json", "single_test.json"):
        write(name, [{"dialogue_id": name, "dialogue": [{"user_utterance": "a", "system_utterance": "b"}]}])
    assert convert("risawoz", tmp_path).column("split") == ["dev", "test"]


def test_risawoz_files_that_a_download_holds_twice_are_read_once(tmp_path, caplog):
    with zipfile.ZipFile(download := tmp_path / "RiSAWOZ.zip", "w") as outer:
        for archive in ("source-data", "task5"):
            with zipfile.ZipFile(packed := io.BytesIO(), "w") as inner:
                for name in ("all_dev600", "all_train10000"):
                    exchange = {"user_utterance": archive, "system_utterance": name}
                    inner.writestr(
                        f"{name}.json", json.dumps([{"dialogue_id": name, "dialogue": [exchange]}])
                    )
            outer.writestr(f"RiSAWOZ-data/{archive}.zip", packed.getvalue())
    read = [(dialogue.split, dialogue.turns[0].text) for dialogue in convert("risawoz", download)]
    assert read == [("dev", "source-data"), ("train", "source-data")]
    assert "task5.zip/all_dev600.json" in caplog.text


def test_a_dulemon_persona_is_unknown_until_it_is_said(public):
    dialogue = next(iter(public("dulemon", "dulemon")))
    said = {
        n: [entry.value for entry in t.profile_updates]
        for n, t in enumerate(dialogue.turns)
        if t.profile_updates
    }
    assert said == {6: ["我是个机械师"], 8: ["我喜欢黑胶唱片"]}
    assert (len(dialogue.profile), dialogue.bot_profile[1].value) == (4, "我有点儿内向")
    assert [turn.acts[0].type for turn in dialogue.turns[:3]] == ["chitchat", "persona", "chitchat"]
    assert dialogue.turns[6].text == "我的时间很充足，我是个机械师，平时工作也不多。"
    assert "我 很 爱 说话" in dialogue.extra


def test_dulemon_speakers_come_from_the_prefix_in_the_self_part_too(write):
    record = {
        "p1_persona": ["U1: 我 高"],
        "p2_persona": ["B1: 我 矮"],
        "conversation": ["Bot:嗨", "Bot: 在 吗\tU1,B1"],
    }
    (dialogue,) = convert("auto", write("self/test.json", [record]))
    assert [(turn.speaker, turn.text) for turn in dialogue.turns] == [("bot", "嗨"), ("bot", "在吗")]
    assert (dialogue.profile[0].value, dialogue.bot_profile[0].value) == ("我高", "我矮")


def said(role, text, goal, topics=(), items=()):
    fields = {"knowledge": list(topics), "item": [n for n, _ in items], "item_id": [i for _, i in items]}
    return {"role": role, "utterance": text, "goal": goal, "know_text": [], **fields}


def test_unimind_files_keep_the_name_of_their_corpus(write, tmp_path):
    background = {"item_history": [2, 1], "user_profile": ["我爱猫"], "knowledge": None}
    turns = [
        said("user", "好", ["反馈", "请求推荐"], "甲乙"),
        said("system", "看丙", "推荐电影", "丙", [("丙", 0)]),
    ]
    write("item2id.txt", "丙\t0\n丁\t1\n")
    write("train.jsonl", repr({"knowledge": background, "conversation": turns}))
    facts = {"knowledge": {"丙": {"评分": ["9"]}, "时间": "8点"}}
    write("test.jsonl", [{"knowledge": facts, "conversation": [said("system", "[1] 你 好", "问 User 姓名")]}])
    test, train = corpus = convert("auto", tmp_path)
    assert (test.corpus, test.turns[0].text, test.turns[0].acts[0].type) == ("durecdial", "你好", "persona")
    assert test.knowledge == (Triple("丙", "评分", "9"),)
    assert (train.corpus, train.split, train.profile[1]) == (
        "tgredial",
        "train",
        ProfileEntry("watched", "丁"),
    )
    acts = [(act.goal, act.topic) for turn in train.turns for act in turn.acts]
    assert acts == [("反馈", None), ("请求推荐", "甲"), ("请求推荐", "乙"), ("推荐电影", None)]
    assert corpus.catalogue == (Item("0", "丙"), Item("1", "丁"))


def test_the_items_of_two_unimind_folders_stay_apart(write, tmp_path):
    for name in "ab":
        write(f"{name}/item2id.txt", f"{name}\t0\n")
        write(f"{name}/test.jsonl", [{"conversation": [said("system", name, "电影推荐", items=[(name, 0)])]}])
    corpus = convert("unimind", tmp_path)
    assert (
        corpus.catalogue == tuple(d.turns[0].items[0] for d in corpus) == (Item("a-0", "a"), Item("b-0", "b"))
    )


_JUNK = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 9) | st.text("[{|:好 \t1", max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["id", "key", "1"]), inner),
    max_leaves=4,
)
_TURN = {"speaker": "bot", "text": "a", "type": "qa", "topic": "b", "attributes": ["c"], "items": ["d"]}
_SOUND = {
    "tgredial": {
        "conv_id": 1,
        "messages": [{"local_id": 1, "role": "Seeker", "content": "a"}],
        "goal_path": {"1": ["Seeker", "谈论", ["b"]]},
        "mentionMovies": {"1": ["2", "c(0)"]},
    },
    "kdconv": {
        "name": "a",
        "messages": [{"message": "b", "attrs": [{"name": "a", "attrname": "c", "attrvalue": "d"}]}],
    },
    "risawoz": {
        "dialogue_id": "a",
        "dialogue": [
            {
                "user_utterance": "a",
                "system_utterance": "b",
                "system_actions": [["Recommend", "c", "名称", "d"]],
            }
        ],
    },
    "redial": {
        "conversationId": "1",
        "initiatorWorkerId": 1,
        "respondentWorkerId": 2,
        "movieMentions": {"1": "a (2000)"},
        "messages": [{"text": "@1", "senderWorkerId": 2}],
    },
    "duconv": {
        "goal": [["START", "a", "b"], ["a", "c", "b"]],
        "knowledge": [["a", "评论", "d"]],
        "conversation": ["a b"],
    },
    "messages": {
        "id": "a",
        "system": "b",
        "messages": [
            {"role": "user", "content": [{"type": "text", "text": "c"}]},
            {"from": "gpt", "value": "d"},
        ],
    },
    "dulemon": {"user_no_said_persona": ["U1: a"], "conversation": ["Usr: a\tU1"]},
    "unimind": {
        "knowledge": {"knowledge": {"a": {"b": ["c"]}}},
        "conversation": [said("user", "a", "谈论", "b", [("c", 0)])],
    },
    "mixedfs": {
        "id": "a",
        "profile": {"b": "c"},
        "turns": [_TURN | {"knowledge": [], "profile_updates": [], "acts": []}],
    },
}


def spoiled(value, data):
    """The value with one part of it, at any depth, replaced."""
    if not isinstance(value, dict | list) or not value or data.draw(st.integers(0, 5)) == 5:
        return data.draw(_JUNK)
    place = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    copy = value.copy()
    copy[place] = spoiled(value[place], data)
    return copy


@pytest.mark.parametrize("format_", _SOUND)
@given(data=st.data())
def test_a_spoiled_record_is_converted_or_skipped_and_never_harms_another(tmp_path_factory, format_, data):
    path = tmp_path_factory.getbasetemp() / "spoiled.jsonl"
    path.write_text(json.dumps(_SOUND[format_]) + "\n" + json.dumps(spoiled(_SOUND[format_], data)))
    assert len(list(convert(format_, path, skip_invalid=True))) in (1, 2)


def test_a_broken_companion_is_an_error_not_a_corpus_without_it(tg_record, write):
    write("movies_with_mentions.csv", "version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(DataError, match=r"movies_with_mentions\.csv is a Git LFS pointer"):
        convert("tgredial", write("a.pkl", pickle.dumps([tg_record])))
