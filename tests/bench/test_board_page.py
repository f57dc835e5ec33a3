import gzip
import json
import re
from base64 import b64decode
from pathlib import Path

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from mgcrs_data import bench
from mgcrs_data.corpus import Corpus

MARKUP = "</script></td><img src=x onerror=alert(1)> {{ 1 + 1 }}"
SORTING = "headers => headers.map(header => header.dataset.sort + header.ariaSort)"


@pytest.fixture
def show(page, tmp_path):
    def show():
        bench.write_board([tmp_path], tmp_path / "board.html")
        page.goto((tmp_path / "board.html").as_uri())
        return settled(page)

    return show


@pytest.fixture
def predicted(corpus, gold_lines, tmp_path):
    """A run of a task's gold outputs, but for a `wrong` one at each turn of `failing` in its dialogues."""

    def predicted(folder, task, failing, wrong=None, **options):
        lines = gold_lines(task)
        for line in lines:
            if int(line["dialogue"][1:]) in failing.get(line["turn"], ()):
                line["output"] = wrong
        (tmp_path / "lines.jsonl").write_text("\n".join(map(json.dumps, lines)))
        options |= {"test": corpus.select("test"), "output": tmp_path / folder}
        bench.score_file(tmp_path / "lines.jsonl", **options)

    return predicted


def settled(page):
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    return page


def choices(page):
    return [select.input_value() for select in settled(page).locator(".choices select").all()]


def all_cases(page):
    """The dialogue's number and the turn of each case, from this page to the last."""
    places = texts(settled(page), ".case .place")
    while (forth := page.get_by_label("Next page").first).is_enabled():
        forth.click()
        places += texts(settled(page), ".case .place")
    return [tuple(map(int, re.findall(r"\d+", place))) for place in places]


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
    settled(page)
    assert len(texts(page, "th[data-metric]")) == 7
    assert texts(page, ".scores .system b") == ["popular"]
    assert texts(page, ".slices th[scope=row]") == ["continues", "no", "yes", "recommendation", "推荐"]
    assert texts(page, ".case .gold .text")[0].startswith("1.\N{NO-BREAK SPACE}电影")
    assert texts(page, ".scores .time")[0].endswith(" s")


def test_outputs_stand_beside_the_gold_worst_first_and_stay_text(show, scored):
    scored("a", wrong=1, text=MARKUP, name=MARKUP)
    scored("b", wrong=30, text=None)
    page = show()
    assert "我是16号" in page.inner_text(".case .context")
    assert texts(page, ".case .text") == ["你好呀！", MARKUP, "(could not be parsed)"]
    assert texts(page, ".case .badge") == ["0.000", "0.000"]
    assert texts(page, ".unparsed") == ["30 unparsed"]
    page.click(".slices td button")
    assert (settled(page).input_value("[name=system]"), page.locator("img").count()) == (MARKUP, 0)


def test_a_slice_leads_to_all_of_that_systems_failures_for_each_seed(show, predicted):
    predicted("a0", "dap", {1: range(16, 20), 5: range(16, 29)}, name="a")
    predicted("a1", "dap", {5: [35]}, name="a", seed=1)
    predicted("b", "dap", {5: range(26, 31)})
    page = show()
    names = texts(page, ".slices [data-system]")
    page.locator("[data-slice='type:qa'] button").nth(names.index("a")).click()
    assert choices(page) == ["a", "0", "type:qa", "type_acc", ""]
    assert texts(page, ".found")[0] == "13 of 20 turns"
    assert 0 <= page.locator(".case").first.bounding_box()["y"] < 450
    assert all_cases(page) == [(number, 5) for number in range(16, 29)]
    page.select_option("[name=show]", label="where b wins")
    assert all_cases(page) == [(number, 5) for number in range(16, 26)]
    page.select_option("[name=show]", label="its failures")
    page.select_option("[name=seed]", "1")
    assert all_cases(page) == [(35, 5)]
    page.select_option("[name=system]", "b")
    assert sorted(all_cases(page)) == [(number, 5) for number in range(26, 31)]
    page.select_option("[name=slice]", "")
    page.select_option("[name=show]", label="all turns")
    assert len(set(all_cases(page))) == 60


def test_any_of_many_other_systems_can_win_and_all_can_be_read(show, predicted):
    for number in range(7):
        predicted(f"s{number}", "goal", {1: [16, *range(17, 17 + number)]})
    page = show()
    page.select_option("[name=system]", "s6")
    page.select_option("[name=show]", label="where any other system wins")
    assert sorted(all_cases(page)) == [(number, 1) for number in range(17, 23)]
    page.get_by_text("2 more systems").first.click()
    expect(page.locator(".case").first.locator(".output")).to_have_count(7)


@pytest.mark.parametrize("history", ["gold", "text"])
def test_a_case_has_what_was_given_its_context_and_its_unsupported_words(show, predicted, history):
    predicted("a", "nlg", {5: [17]}, wrong="😀评分是99.5", history=history)
    page = show()
    page.click(".scores tbody td:has-text('n = 40') button")
    assert choices(page)[3] == "fact_precision"
    assert texts(page, ".case mark") == ["99.5"]
    assert texts(page, ".given .faint") == [
        "act [qa · 问答 · 电影2号 · 评分]",
        "triple 电影2号 | 评分 | 17.5",
    ]
    assert "我是17号" not in page.inner_text(".context")
    assert ("[recommendation" in page.inner_text(".context")) == (history == "gold")
    page.get_by_text("profile, 1 earlier turn").click()
    expect(page.locator(".context")).to_contain_text("我是17号")
    expect(page.locator(".context")).to_contain_text("喜欢的电影 = 电影0号")


def test_a_slice_that_a_metric_hardly_scores_says_so_and_has_no_star(show, predicted):
    astray = {"chosen": ["电影9号"], "ranked": []}
    predicted("a", "topic", {1: [16, 17, 18]}, wrong=astray)
    predicted("b", "topic", {1: range(16, 36)}, wrong=astray)
    predicted("c", "topic", {})
    page = show()
    cells = texts(page, "[data-slice='type:chitchat'] td")
    assert texts(page, ".slices [data-system]") == ["c", "a", "b"]
    assert cells == ["20", "– n = 0", "0.000 0.000–0.000 n = 3", "0.000 0.000–0.000"]
    assert "n counts the mistakes" in page.inner_text(".group")
    page.click("[data-slice='type:chitchat'] button")
    assert texts(settled(page), ".found")[0] == "3 of 20 turns (f1 scores 3 of the 20)"


def test_back_forward_and_a_link_give_the_same_controls_and_content(show, run):
    run("few", tasks="dap,nlg", shots=2)
    run("a", tasks="dap,nlg")
    run("b", "retrieval", tasks="dap,nlg", shots=2)
    page = show()
    group = page.locator(".group").last

    def view():
        values = [one.input_value() for one in settled(page).locator("select:visible, input:visible").all()]
        return page.inner_text("main"), values, page.locator("[aria-sort]").evaluate_all(SORTING), page.url

    views = [view()]
    for step in (
        lambda: group.locator("[data-tab=nlg]").click(),
        lambda: group.locator("th[data-metric=bleu2]").click(),
        lambda: group.locator("[data-slice='type:qa'] button").last.click(),
        lambda: group.locator("[name=show]").select_option("all"),
        lambda: group.locator("[data-part=slices] > summary").click(),
        lambda: group.get_by_label("Next page").last.click(),
    ):
        step()
        views.append(view())
    assert len({str(one[:3]) for one in views}) == len(views)
    for earlier in views[-2::-1]:
        page.go_back()
        assert view() == earlier
    page.go_forward()
    assert view() == views[1]
    run("later", tasks="nlg", shots=4)
    page = show()
    page.goto("about:blank")
    page.goto(views[-1][-1])
    assert view()[1] == views[-1][1]
    expect(group.locator(".choices")).to_be_in_viewport()


def test_a_link_to_what_the_board_lacks_shows_what_the_controls_say(show, scored):
    scored("a", wrong=3)
    page = show()
    key = page.get_attribute(".group", "id")
    keys = ["task", "sort", "order", "system", "seed", "slice", "metric", "show", "page"]
    page.goto(f"{page.url}#at=gone&" + "&".join(f"{key}.{name}=9" for name in keys))
    assert (choices(page), len(all_cases(page))) == (["a", "0", "", "f1", ""], 3)


def test_more_groups_and_runs_store_no_dialogue_again(show, run):
    for shots in (2, 4):
        run(str(shots), tasks="nlu,dap,goal", shots=shots)
    blocks = show().locator("script[type='application/gzip']").all_text_contents()
    assert b"".join(gzip.decompress(b64decode(block)) for block in blocks).decode().count("我是16号") == 1


def test_an_earlier_runs_outputs_can_be_read_under_its_caution(page, tmp_path):
    bench.write_board([Path(__file__).parents[1] / "stored/release_1/retrieval"], tmp_path / "board.html")
    page.goto((tmp_path / "board.html").as_uri())
    assert texts(page, ".caution")[0].startswith("Measured under the earlier rules")
    page.click("[data-tab=nlg]")
    assert texts(settled(page), ".case:first-child .output .who") == ["retrieval"]
    assert not texts(page, ".marks")
    page.get_by_text("How the runs were made").click()
    assert "not recorded" in page.inner_text(".made")


def test_the_shots_curve_rises_with_the_score(show, scored, corpus):
    for shots, wrong in {2: 40, 4: 20, 8: 0}.items():
        scored(str(shots), wrong, name="system", train=corpus.select("train"), shots=shots)
    page = show()
    assert page.locator(".scores").count() == 3
    boxes = [point.bounding_box() for point in page.locator(".plots circle").all()]
    assert [box["x"] for box in boxes] == sorted(box["x"] for box in boxes)
    assert boxes[0]["y"] > boxes[1]["y"] > boxes[2]["y"]


def test_the_curve_draws_a_named_line_for_each_system_through_a_repeated_run(show, run, spy):
    for folder, (shots, epochs) in enumerate([(1, 1), (2, 1), (2, 1), (4, 1), (1, 5), (4, 5)]):
        run(f"r{folder}", "spies:Spy", tasks="nlg", shots=shots, settings={"epochs": epochs})
    page = show()
    points = [line.locator("circle").count() for line in page.locator(".plots .series").all()]
    assert dict(zip(texts(page, ".curve .legend .series"), points, strict=True)) == {
        "spies:Spy (epochs=1)": 3,
        "spies:Spy (epochs=1), again in r2": 1,
        "spies:Spy (epochs=5)": 2,
    }


def test_the_page_names_its_groups_and_what_it_left_out_and_stars_no_dist(show, scored, corpus):
    english = Corpus.from_dialogues(replace(one, language="en") for one in corpus.select("test"))
    scored("deep/down/en", test=english, history="text")
    for seed in (0, 1):
        scored(f"a{seed}", 40, None, name="a", seed=seed)
    scored("b")
    (scored("cut") / "result.json").write_text('{"model": "cu')
    page = show()
    assert sorted(texts(page, ".group h2")) == [
        "test (en) · training data not declared · text history",
        "test (zh) · training data not declared · gold history",
    ]
    assert texts(page, "[role=alert] li")[0].startswith("cut is left out: cannot read cut/result.json")
    assert texts(page, ".unparsed") == ["40 unparsed a seed"]
    figures = texts(page, ".scores tr:has([data-value=b]) .value")
    assert [figure.startswith("★") for figure in figures[:6]] == [True] * 4 + [False] * 2


def test_published_figures_stand_apart_and_a_phone_needs_no_sideways_scrolling(show, run):
    run(tasks="all")
    page = show()
    page.set_viewport_size({"width": 390, "height": 800})
    page.click("#published summary")
    assert "published, not measured here" in page.inner_text("#published")
    assert "PLATO-prompt w/o task" in page.inner_text("#published")
    assert "PLATO" not in page.inner_text(".group")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_on_a_phone_names_stay_in_sight_while_the_figures_scroll(show, scored):
    for name in ("a-system-with-a-very-long-name-and-no-space", "second", "third", "fourth"):
        scored(name, len(name))
    page = show()
    page.set_viewport_size({"width": 390, "height": 800})
    page.click("#published summary")
    for table in (".scores", ".slices", ".plain"):
        page.locator(table).first.evaluate("table => table.parentElement.scrollTo(9999, 0)")
        row = page.locator(f"{table} tr:has(th[scope=row])").first
        name, last = row.locator("th").bounding_box(), row.locator("td").last.bounding_box()
        assert 0 <= name["x"] < name["x"] + name["width"] <= last["x"] < last["x"] + last["width"] <= 390
        assert page.locator(table).first.evaluate("table => table.parentElement.scrollLeft") > 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
