import json

import pytest

from mgcrs_data import bench

MARKUP = "</script></td><img src=x onerror=alert(1)> {{ 1 + 1 }}"


@pytest.fixture
def show(page, tmp_path):
    def show():
        bench.write_board([tmp_path], tmp_path / "board.html")
        page.goto((tmp_path / "board.html").as_uri())
        return page

    return show


def texts(page, selector):
    return [text.strip() for text in page.locator(f"{selector}:visible").all_inner_texts()]


def test_a_column_sorts_both_ways_and_a_flagged_run_stays_last(show, scored):
    for folder, wrong in {"middle": 2, "worst": 30, "best": 0, "doubtful": 1}.items():
        path = scored(folder, wrong) / "result.json"
    result = json.loads(path.read_text("utf-8"))
    result["tasks"]["nlg"]["metrics"]["bleu1"]["value"] = 1
    path.write_text(json.dumps(result))
    page = show()
    assert texts(page, ".scores .system b") == ["best", "middle", "worst", "doubtful"]
    assert texts(page, ".scores td:nth-child(3) .value") == ["★1.000", "≈0.967", "0.500", "0.983"]
    assert "does not match its predictions" in page.get_by_role("alert").inner_text()
    page.click("th[data-metric=f1]")
    assert texts(page, ".scores .system b") == ["worst", "middle", "best", "doubtful"]
    assert texts(page, ".scores td.rank") == ["3", "2", "1", "–"]
    page.click("thead .system")
    assert texts(page, ".scores .system b") == ["best", "middle", "worst", "doubtful"]


def test_a_tab_shows_its_tasks_metrics_entries_and_slices(show, run):
    run("a", tasks="dap,nlg")
    run("b", "popular")
    page = show()
    assert [text.split() for text in texts(page, "th[data-metric]")] == [
        ["dap", "type_acc"],
        ["nlg", "f1"],
        ["item", "ndcg10"],
    ]
    page.click("[data-tab=item]")
    assert len(texts(page, "th[data-metric]")) == 7
    assert texts(page, ".scores .system b") == ["popular"]
    assert texts(page, ".slices th[scope=row]") == ["continues", "no", "yes", "recommendation", "推荐"]
    assert texts(page, ".cases .gold")[0].startswith("电影")
    assert texts(page, ".scores .time")[0].endswith(" s")


def test_outputs_stand_beside_the_gold_worst_first_and_stay_text(show, scored):
    scored("a", wrong=1, text=MARKUP, name=MARKUP)
    scored("b", wrong=30, text=None)
    page = show()
    context, gold, first, second = texts(page, ".cases tbody tr:first-child td")
    assert ("我是16号" in context, gold) == (True, "你好呀！")
    assert (first, second) == (f"0.00 {MARKUP}", "0.00 (could not be parsed)")
    assert texts(page, ".unparsed") == ["30 unparsed"]
    assert page.locator("img").count() == 0
    page.select_option("select", "b")
    scores = texts(page, ".cases td:last-child .badge")
    assert scores == sorted(scores)


def test_the_shots_curve_rises_with_the_score(show, scored, corpus):
    for shots, wrong in {2: 40, 4: 20, 8: 0}.items():
        scored(str(shots), wrong, name="system", train=corpus.select("train"), shots=shots)
    page = show()
    assert page.locator(".scores").count() == 3
    boxes = [point.bounding_box() for point in page.locator(".plots circle").all()]
    assert [box["x"] for box in boxes] == sorted(box["x"] for box in boxes)
    assert boxes[0]["y"] > boxes[1]["y"] > boxes[2]["y"]


def test_published_figures_stand_apart_and_a_phone_needs_no_sideways_scrolling(show, run):
    run(tasks="all")
    page = show()
    page.set_viewport_size({"width": 390, "height": 800})
    page.click("#published summary")
    assert "published, not measured here" in page.inner_text("#published")
    assert "PLATO-prompt w/o task" in page.inner_text("#published")
    assert "PLATO" not in page.inner_text(".group")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
