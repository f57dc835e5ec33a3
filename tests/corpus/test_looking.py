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
SCRIPT = "</script><img src=x onerror=\"document.title='run'\"><!-- $data Hello"


@pytest.fixture
def path(tmp_path):
    corpus = Corpus.from_dialogues([ASKING, dialogue("second", SCRIPT)], catalogue=[Item("2", "阿凡达")])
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
        "characters_per_turn": (13 + len(SCRIPT)) / 4,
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


def test_the_page_draws_types_and_transitions_and_shows_text_as_text(path, mgcrs, page, tmp_path):
    mgcrs("show", path, "second", "--html", tmp_path / "c.html")
    page.goto((tmp_path / "c.html").as_uri())
    assert page.inner_text("#dialogue .text") == SCRIPT
    assert (page.title(), page.locator("img").count()) == ("c.parquet", 0)
    assert page.get_attribute("#distribution [data-type=persona]", "data-count") == "2"
    page.fill("#search", "hello (")
    assert page.inner_text("#dialogue") == "No dialogue matches."
    page.fill("#search", "hello")
    assert page.inner_text("#dialogue mark") == "Hello"
    page.click("#clear")
    page.click("[data-from=persona][data-to=recommendation][data-count='1']")
    assert page.inner_text("#count") == "1 of 2 dialogues"
    assert "profile + 姓名: 小明" in page.inner_text("#dialogue")


def test_the_page_draws_one_page_of_ten_thousand_dialogues_and_searches_them_all(mgcrs, page, tmp_path):
    many = (
        dialogue(f"d{n}", f"第{n}个", *ASKING.turns[: n % 4], split=("train", "test")[n % 2])
        for n in range(10_000)
    )
    Corpus.from_dialogues(many).save(tmp_path / "c.parquet")
    mgcrs("show", tmp_path / "c.parquet", "--html", tmp_path / "c.html")
    page.goto((tmp_path / "c.html").as_uri())
    assert page.locator("#list button").count() == 50
    page.click("#next")
    page.click("#list button >> nth=1")
    assert page.inner_text("#dialogue h2").startswith("d51 ")
    page.select_option("#split", "test")
    assert page.inner_text("#count") == "5,000 of 10,000 dialogues"
    page.select_option("#type", "qa")
    assert page.inner_text("#count") == "2,500 of 10,000 dialogues"
    page.fill("#search", "第9999个")
    assert page.inner_text("#dialogue h2").startswith("d9999 ")
