import pytest

from mgcrs_data.formats import convert
from mgcrs_data.graph import build
from mgcrs_data.graph.exporting.drawing import draw
from mgcrs_data.graph.exporting.subgraphs import neighbourhood_rows

READ = """() => [...document.querySelectorAll("svg")].map(svg => {
    const texts = g => [...g.querySelectorAll("text")].map(text => text.textContent);
    const lines = kind => [...svg.querySelectorAll(kind)].map(texts);
    const box = element => element.getBoundingClientRect();
    const holds = (a, b) => a.left <= b.left && b.right <= a.right && a.top <= b.top && b.bottom <= a.bottom;
    const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    const groups = [...svg.querySelectorAll("g")], boxes = groups.map(box);
    const faulty = (g, i) => boxes.some((other, j) => i != j && meet(boxes[i], other))
        || !holds(box(svg), boxes[i])
        || (g.querySelector("rect") && !holds(box(g.querySelector("rect")), box(g.querySelector("text"))));
    return {entities: lines(".entity"), values: lines(".value"), relations: lines(".relation").flat(),
            faults: groups.filter(faulty).map(g => g.textContent)};
})"""


@pytest.fixture
def show(mgcrs, page, tmp_path):
    def show(graph, *names):
        graph.save(tmp_path / "g")
        printed = mgcrs("kg", "show", tmp_path / "g", *names, "--draw", tmp_path / "g.svg").stdout
        page.goto((tmp_path / "g.svg").as_uri())
        (picture,) = page.evaluate(READ)
        assert not picture["faults"]
        return picture | {"printed": printed}

    return show


def test_text_is_printed_and_drawn_as_text(show, graph_of, page):
    rows = [
        "star,甲,简介,<script>x()\x1b",
        r"star,甲,<b>,\N &amp;",
        *(f"star,甲,职业,业{n}" for n in range(50)),
    ]
    picture = show(graph_of(*rows), "甲")
    assert "[star] 甲 —简介→ <script>x()\\u001b" in picture["printed"]
    assert picture["values"][:2] == [["<script>x() "], [r"\N &amp;"]]
    assert set(picture["relations"]) == {"简介", "<b>", "职业"}
    assert page.locator("text").last.text_content() == "and 12 more triples"


def test_an_entity_is_drawn_once_with_every_relation(show, graph_of):
    rows = ["food,鸡翅,类型,热菜", "weather,晴,适合吃,鸡翅", "food,汤,成分,鸡翅", "food,鸡翅,中文名,鸡翅"]
    picture = show(graph_of(*rows, *(f"food,鸡翅,栏{n},值" for n in range(45))), "鸡翅")
    assert picture["entities"] == [["鸡翅", "美食 food"], ["晴", "weather"], ["汤", "美食 food"]]
    assert picture["values"] == [["热菜"], ["值"]]
    assert len(set(picture["relations"])) == 49


def test_namesakes_are_drawn_apart_with_their_domains(show, graph_of):
    rows = [
        "movie,Up,Director,Docter",
        "music,Up,Sings,Shania",
        "star,Asner,Stars,Up",
        "movie,Up,Stars,Asner",
    ]
    picture = show(graph_of(*rows), "Up")
    assert sorted(picture["entities"]) == [["Asner", "star"], ["Up", "movie"], ["Up", "music"]]
    assert show(graph_of(*rows[1:3]), "Up")["values"] == [["Shania"], ["Up", "movie / tv_play / cartoon"]]


def test_a_path_shows_the_domain_of_each_entity_on_it(show, graph_of):
    graph = graph_of("star,甲,主演,家", "star,乙,代表作,家", "movie,家,评分,8")
    assert show(graph, "甲", "乙")["entities"] == [
        ["甲", "明星 star"],
        ["家", "电影 movie"],
        ["乙", "明星 star"],
    ]


@pytest.mark.parametrize("file", ["zh_dev.txt", "en_dev.txt"])
def test_nothing_overlaps_or_is_missing_in_the_drawings_of_a_real_graph(shared, page, tmp_path, file):
    graph = build(convert("durecdial", [shared / "durecdial2" / file])).graph
    names = sorted({row.subject for row in graph if row.domain in ("star", "food")})[::2]
    drawings = []
    for name in names:
        draw(graph, neighbourhood_rows(graph, name), tmp_path / "g.svg")
        drawings.append((tmp_path / "g.svg").read_text("utf-8"))
    page.set_content("".join(drawings))
    for name, picture in zip(names, page.evaluate(READ), strict=True):
        assert not picture["faults"]
        assert set(picture["relations"]) == {
            row.relation for row in graph.take(neighbourhood_rows(graph, name))
        }
        assert [name] not in picture["values"]
