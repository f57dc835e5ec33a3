import pytest
from builders import dialogue

from mgcrs_data.corpus import Act, Corpus, Item, ProfileEntry, Turn
from mgcrs_data.formats import convert

SCRIPT = "</script><img src=x onerror=\"document.title='run'\"><!-- $data Hello"
PHONE = {"width": 390, "height": 800}


def said(type_, text="嗯", topic=None, **fields):
    return Turn("bot", text, acts=(Act(type_, topic),), **fields)


@pytest.fixture
def show(mgcrs, page, tmp_path):
    def show(dialogues, *id_):
        Corpus.from_dialogues(dialogues).save(tmp_path / "c.parquet")
        mgcrs("show", tmp_path / "c.parquet", *id_, "--html", tmp_path / "c.html")
        page.goto((tmp_path / "c.html").as_uri())
        return page

    return show


def listed(page):
    return [line.split(" · ")[0] for line in page.locator("#list .faint").all_inner_texts()]


def in_sight(page, selector):
    """Whether the element is what a click on its middle would hit."""
    return page.locator(selector).evaluate(
        """node => {
            const box = node.getBoundingClientRect();
            return node.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
        }"""
    )


def test_the_page_opens_at_the_id_draws_the_types_and_shows_text_as_text(show):
    asking = said("persona", profile_updates=(ProfileEntry("姓名", "小明"),))
    page = show([dialogue("first", said("persona"), asking), dialogue("second", SCRIPT)], "second")
    assert page.inner_text("#dialogue .text") == SCRIPT
    assert (page.title(), page.locator("img").count()) == ("c.parquet", 0)
    assert page.get_attribute("#distribution [data-type=persona]", "data-count") == "2"
    page.fill("#search", "hello (")
    assert page.inner_text("#turns") == "No dialogue matches."
    page.fill("#search", "first")
    assert "profile + 姓名: 小明" in page.inner_text("#dialogue")


def test_a_topic_or_a_phrase_lists_the_dialogues_that_the_real_file_has(show, shared):
    corpus = convert("durecdial", [shared / "durecdial2" / "en_dev.txt"])
    page = show(corpus)
    for topic in ("All Of Me", "Jackie Chan"):
        about = [d for d in corpus if any(act.topic == topic for turn in d.turns for act in turn.acts)]
        page.fill("#topic", topic.lower())
        assert page.inner_text("#count") == f"{len(about)} of 610 dialogues"
    page.click("#clear")
    page.fill("#search", "All Of Me")
    assert page.inner_text("#count") == "1 of 610 dialogues"
    assert set(page.locator("#turns mark").all_inner_texts()) == {"All Of Me"}


def test_a_query_is_a_phrase_where_there_is_one_and_else_words_and_quoted_phrases(show):
    page = show(
        [dialogue("a", "all  of me"), dialogue("b", "me, of all people"), dialogue("c", "all", "of me")]
    )
    for query, ids in {
        "all of me": "a",
        "me all": "abc",
        '"me all"': "",
        "“of me” all": "ac",
        '"all" "of" "me"': "abc",
    }.items():
        page.fill("#search", query)
        assert listed(page) == list(ids), query


def test_a_topic_is_offered_while_it_is_typed_and_can_be_clicked_in_a_turn(show):
    topics = ["成龙", "成龙的特技", "星愿", "成龙的特技"]
    page = show(dialogue(f"d{n}", said("qa", "成龙", topic)) for n, topic in enumerate(topics))
    page.fill("#topic", "成")
    assert page.locator("#topics option").all_text_contents() == ["成龙", "成龙的特技"]
    assert listed(page) == ["d0", "d1", "d3"]
    page.fill("#topic", "成龙")
    assert listed(page) == ["d0"]
    page.click("#clear")
    page.click("#list button >> nth=3")
    page.click(".act button")
    assert (page.input_value("#topic"), listed(page)) == ("成龙的特技", ["d1", "d3"])
    assert page.inner_text("#heading").startswith("d3 ")


def test_item_ids_are_found_and_marks_cover_what_was_written_in_any_width(show):
    text = "嗯……😀 ＡＢＣ，好吗？  It’s ﬁne"
    page = show([dialogue("a", text), dialogue("b", said("task", items=(Item("1302493", "受害者"),)))])
    for query, marks in {
        "1302493": ["1302493"],
        "，好吗？": ["，好吗？"],
        "abc,": ["ＡＢＣ，"],
        "？ it's": ["？  It’s"],
        "fine 😀": ["😀", "ﬁne"],
        "……": ["……"],
    }.items():
        page.fill("#search", query)
        assert page.locator("#turns mark").all_text_contents() == marks
        assert len(listed(page)) == 1
    assert page.text_content("#turns .text") == text


def test_a_label_that_is_not_the_sources_says_so(show):
    origins = ["source", "derived", "derived", "model"]
    page = show([dialogue("a", *(Turn("bot", "嗯", acts=(Act("qa", provenance=one),)) for one in origins))])
    assert page.locator(".act").all_inner_texts() == ["qa", "qa derived", "qa derived", "qa model"]
    assert page.inner_text("#origins") == " · 50.0% derived · 25.0% model"


@pytest.mark.parametrize("size", [{"width": 1280, "height": 900}, PHONE])
def test_hits_and_transitions_are_scrolled_to(show, size):
    filler = [said("chitchat")] * 30
    page = show([dialogue("a", *filler, said("chitchat", "针一"), *filler, said("qa", "针二"), *filler)])
    page.set_viewport_size(size)
    page.fill("#search", "针")
    assert in_sight(page, "#search")
    page.click("#list button")
    assert in_sight(page, ".text:has-text('针一')")
    page.get_by_label("Next hit").click()
    assert in_sight(page, ".text:has-text('针二')")
    page.click("#clear")
    page.click("[data-from=qa][data-to=chitchat]")
    assert in_sight(page, ".text:has-text('针二')")
    assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]


def test_every_click_in_the_matrix_lists_as_many_dialogues_as_its_cell_shows(show):
    paths = ["qa qa qa task", "qa task qa", "task task", "qa qa", "task qa task qa"]
    page = show(dialogue(f"d{n}", *map(said, path.split())) for n, path in enumerate(paths))
    for cell, number in zip(page.locator("#transitions button").all(), [1, 2, 3, 2], strict=True):
        assert cell.inner_text() == str(number)
        cell.click()
        assert len(listed(page)) == number
    assert cell.get_attribute("title") == "qa → qa: 3 times in 2 dialogues"
    page.keyboard.press("Enter")
    assert len(listed(page)) == 5


def test_back_forward_and_a_link_give_the_same_controls_and_content(show):
    page = show(
        dialogue(
            f"对话 #{n}&", said("qa", f"第{n}个"), said("task", "第二句"), split=("train", "test")[n % 2]
        )
        for n in range(120)
    )

    def view():
        return page.input_value("#search"), page.input_value("#split"), page.inner_text("main"), page.url

    views = [view()]
    for step in (
        lambda: page.locator("#search").press_sequentially("第 句"),
        lambda: page.select_option("#split", "test"),
        lambda: page.click("[data-from=qa][data-to=task]"),
        lambda: page.click("#next"),
        lambda: page.click("#list button >> nth=2"),
        lambda: page.get_by_label("Next hit").click(),
    ):
        step()
        views.append(view())
    assert len({content for _, _, content, _ in views}) == len(views)
    for earlier in views[-2::-1]:
        page.go_back()
        assert view() == earlier
    page.go_forward()
    assert view() == views[1]
    page.goto("about:blank")
    page.goto(views[-1][-1])
    assert view() == views[-1]
    assert page.inner_text("#heading").startswith("对话 #105& ")


def test_a_link_to_what_the_corpus_lacks_shows_what_the_controls_say(show):
    page = show([dialogue("a", said("qa")), dialogue("a", said("task"))])
    page.goto(page.url + "#type=none&from=qa&page=9&hit=x&dialogue=gone")
    assert (page.input_value("#type"), listed(page)) == ("", ["a", "a"])
    assert "gone is not among these" in page.inner_text("#explanation")
    page.click("#list button >> nth=1")
    assert page.inner_text(".act") == "task"


def test_the_page_draws_one_page_of_ten_thousand_dialogues_and_searches_them_all(show):
    turns = [said("persona"), said("task"), said("qa")]
    page = show(
        dialogue(f"d{n}", f"第{n}个", *turns[: n % 4], split=("train", "test")[n % 2]) for n in range(10_000)
    )
    assert page.locator("#list button").count() == 50
    page.click("#next")
    page.click("#list button >> nth=1")
    assert page.inner_text("#heading").startswith("d51 ")
    page.select_option("#split", "test")
    assert page.inner_text("#count") == "5,000 of 10,000 dialogues"
    page.select_option("#type", "qa")
    assert page.inner_text("#count") == "2,500 of 10,000 dialogues"
    page.fill("#search", "第9999个")
    assert page.inner_text("#heading").startswith("d9999 ")


def test_the_page_replaces_only_such_a_page(mgcrs, tmp_path):
    Corpus.from_dialogues([dialogue("a", "嗯")]).save(path := tmp_path / "c.parquet")
    (tmp_path / "index.html").write_text("<!doctype html><title>Mine</title>")
    for _ in range(2):
        mgcrs("show", path, "--html", tmp_path / "c.html")
    for own in (tmp_path / "index.html", path):
        before = own.read_bytes()
        assert "left as it is" in mgcrs("show", path, "--html", own, status=2).stderr
        assert own.read_bytes() == before
