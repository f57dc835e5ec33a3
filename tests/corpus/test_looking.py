import json
import pickle

import pytest
from builders import dialogue

from mgcrs_data.corpus import Act, Corpus, Item, ProfileEntry, Turn, overlap, snapshot

ASKING = dialogue(
    "first",
    Turn("bot", "你叫什么", acts=(Act("persona", goal="问姓名"),)),
    Turn(
        "user",
        "小明\x1b[2J",
        acts=(Act("persona", goal="问姓名"),),
        profile_updates=(ProfileEntry("姓名", "小明"),),
    ),
    Turn(
        "bot",
        "看星愿",
        None,
        (Act("recommendation", "星愿", ("评分",)), Act("qa", "任贤齐")),
        (Item("1", "星愿"),),
    ),
    profile=(ProfileEntry("居住地", "北京"),),
    split="train",
)


@pytest.fixture
def path(tmp_path):
    corpus = Corpus.from_dialogues([ASKING, dialogue("second", "Hello")], catalogue=[Item("2", "阿凡达")])
    corpus.save(tmp_path / "c.parquet")
    return tmp_path / "c.parquet"


def test_stats_count_turns_by_main_act_and_labels_over_all_acts(path, mgcrs):
    assert json.loads(mgcrs("stats", path, "--json").stdout) == {
        "dialogues": 2,
        "turns": 4,
        "bot_turns": 2,
        "splits": {"train": 1, "unsplit": 1},
        "types": {"persona": 2, "recommendation": 1},
        "unlabelled_turns": 1,
        "goals": 1,
        "topics": 2,
        "attributes": 1,
        "items": 1,
        "recommendations": 1,
        "catalogue": 2,
        "turns_per_dialogue": 2,
        "types_per_dialogue": 1.5,
        "characters_per_turn": (13 + 5) / 4,
        "corpora": {"test": 2},
        "languages": {"zh": 2},
        "goal_counts": {"问姓名": 2},
    }
    assert "persona 2 66.7%" in " ".join(mgcrs("stats", f"{path}@train").stdout.split())


def test_show_prints_acts_and_the_profile_as_it_changes_and_no_escape(path, mgcrs):
    lines = [line.strip() for line in mgcrs("show", path).stdout.splitlines()]
    assert lines[5:8] == ["1 user  小明\\u001b[2J", "[persona · 问姓名]", "profile + 姓名 = 小明"]
    assert "[recommendation · 星愿 · 评分]" in lines
    assert lines[-1] == "profile at the end: 居住地 = 北京; 姓名 = 小明"
    assert mgcrs("show", path, "sec").stdout.startswith("second")
    assert "such as first, second" in mgcrs("show", path, "third", status=2).stderr


def test_overlap_sees_through_spacing_markers_and_width(path, mgcrs):
    first = Corpus.from_dialogues([dialogue("a", "[1] 你 好 ！", "Ｈｉ"), dialogue("b", "你好", "ho")])
    second = Corpus.from_dialogues([dialogue("c", "你好!", "hi"), dialogue("d", "你好", "HI")])
    assert overlap(first, second) == [("a", "c"), ("a", "d")]
    assert json.loads(mgcrs("overlap", path, f"{path}@train", "--json").stdout) == {
        "pairs": [["first", "first"]]
    }


def test_a_corpus_too_large_for_memory_is_still_a_snapshot(path, monkeypatch):
    monkeypatch.setattr(snapshot, "_IN_MEMORY_BYTES", 10)
    corpus, content = Corpus.load(path), path.read_bytes()
    path.write_text("replaced in place")
    assert [(a.id, b.id) for a, b in zip(corpus, corpus, strict=True)] == [("first",) * 2, ("second",) * 2]
    pickle.loads(pickle.dumps(corpus)).save(path)
    assert path.read_bytes() == content
