import pytest

from mgcrs_data.errors import DataError
from mgcrs_data.graph import Graph, Ontology, build, qa, validate
from mgcrs_data.graph.values import parse_date, parse_number

KG_FS = Ontology.load()
OWN = """
[[domains]]
name = "book"
relations = ["pages"]

[[relations]]
en = "pages"
aliases = ["length"]
kind = "number"
min = 1
many = false
questions = { en = ["How many pages has {subject}?"] }
"""


def test_it_has_the_papers_domains_and_every_relation_belongs_to_one():
    domains = "star movie music tv_play tv_show cartoon attraction hotel restaurant food"
    assert [domain.name for domain in KG_FS.domains] == domains.split()
    assert {name for d in KG_FS.domains for name in d.relations} == {r.name for r in KG_FS.relations}
    assert all(relation.zh and relation.en for relation in KG_FS.relations)


@pytest.mark.parametrize("spelling", ["生日", "出生日期", "Birthday", "date_of_birth", " ＢＩＲＴＨ date"])
def test_any_spelling_finds_the_relation(spelling):
    assert KG_FS.relation_name(spelling) == "生日"


def test_a_users_ontology_rules_the_build_and_travels_with_the_graph(tmp_path, table):
    (tmp_path / "own.toml").write_text(OWN)
    source = table("a.csv", "book,Emma,length,474", "book,Emma,pages,474.0", "book,Void,pages,0")
    build(source, ontology=Ontology.load(tmp_path / "own.toml")).graph.save(tmp_path / "g.parquet")
    graph = Graph.load(tmp_path / "g.parquet")
    assert [(row.relation, row.object) for row in graph] == [("pages", "474"), ("pages", "0")]
    assert [finding.rule for finding in validate(graph).errors] == ["value-range"]
    assert "ow many pages has Emma" in next(iter(qa(graph))).turns[0].text


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("many", "several", "unknown field `several`"),
        ('["pages"]', '["weight"]', "lists weight"),
        ("{subject}", "it", "questions"),
        ("[[relations]]", '[[relations]]\nen = "Length"\n[[relations]]', "length names both"),
        (OWN, "", "no relations"),
        ("min = 1", "min = ", "not an ontology"),
    ],
)
def test_a_faulty_ontology_is_refused_with_its_cause(tmp_path, old, new, cause):
    (tmp_path / "own.toml").write_text(OWN.replace(old, new))
    with pytest.raises(DataError, match=cause):
        Ontology.load(tmp_path / "own.toml")


@pytest.mark.parametrize(
    "text",
    [
        *("2004年06月25日", "2004-6-25", "2004/06/25", "2004.6.25", "20040625", "20 04 - 6 - 25"),
        *("２００４年６月２５号", "2004-06-25 00:00:00", "2004-06-25T08:00Z", "2004-06-25(中国大陆)"),
        *("June 25, 2004", "25 Jun 2004", "25-Jun-2004", "6/25/2004", "25.06.2004"),
    ],
)
def test_dates_are_read_by_value(text):
    assert parse_date(text) == (2004, 6, 25)


def test_a_dotted_date_has_its_day_first():
    assert parse_date("12.09.1956") == (1956, 9, 12)


@pytest.mark.parametrize("text", ["01/02/2004", "2004-02-30", "2004-13", "昨天", "0000", ""])
def test_impossible_and_ambiguous_dates_are_not_guessed(text):
    assert parse_date(text) is None


@pytest.mark.parametrize(
    ("relation", "text", "value"),
    [
        *(("身高", text, 172) for text in ("172cm", "172 CM", "1.72米", "172", "1米72", "１７２厘米")),
        *(("评分", text, 7.9) for text in ("7.9/10", "7.90分", "7,9", "7.9e+00")),
        ("片长", "2小时10分钟", 130),
        ("人均价格", "¥1,200", 1200),
        ("身高", "172kg", None),
        ("评分", "7-8", None),
        ("评分", "很高", None),
    ],
)
def test_numbers_are_read_in_the_relations_unit(relation, text, value):
    assert parse_number(text, KG_FS.relation(relation)) == value
