import datetime
import json

import pandas as pd
import pytest

from mgcrs_data.errors import DataError
from mgcrs_data.formats import convert
from mgcrs_data.graph import build, stats, validate

WIDE = pd.DataFrame(
    {
        "片名": ["功夫", "2046"],
        "上映时间": [datetime.datetime(2004, 12, 23), None],
        "主演": ["周星驰 / 元秋", "梁朝伟"],
        "评分": [8.0, 7.5],
        "简介": ["小混混，想入斧头帮", None],
    }
)
TRIPLES = [
    *("功夫,上映时间,2004-12-23", "功夫,主演,周星驰", "功夫,主演,元秋", "功夫,简介,小混混，想入斧头帮"),
    *("2046,主演,梁朝伟", "2046,评分,7.5", "功夫,评分,8"),
]
LONG = pd.DataFrame([line.split(",") for line in TRIPLES], columns=["实体", "Relation", "VALUE"])
WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, float_format="%g", encoding="gbk", sep=";"),
    "tsv": lambda frame, path: frame.to_csv(path, float_format="%g", sep="\t", index=False),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False, startrow=2, engine="xlsxwriter"),
    "jsonl": lambda frame, path: frame.astype(str).to_json(path, orient="records", lines=True),
    "parquet": lambda frame, path: frame.to_parquet(path),
}


@pytest.mark.parametrize("frame", [WIDE, LONG], ids=["wide", "long"])
@pytest.mark.parametrize("suffix", WRITERS)
def test_every_form_of_a_table_gives_the_same_graph(tmp_path, lines, frame, suffix):
    WRITERS[suffix](frame, path := tmp_path / f"movies.{suffix}")
    found = {line.replace("8.0", "8") for line in lines(build(path).graph)}
    assert found == {f"movie,{line}" for line in TRIPLES}


def test_lists_are_values_and_the_source_column_is_kept(tmp_path):
    record = {"name": "功夫", "主演": ["甲,乙", "丙"], "source": "豆瓣", "domain": "movie"}
    (tmp_path / "a.jsonl").write_text(json.dumps(record))
    found = [(row.object, row.sources) for row in build(tmp_path / "a.jsonl").graph]
    assert found == [("丙", ("豆瓣",)), ("甲,乙", ("豆瓣",))]


@pytest.mark.parametrize(
    "header", ["实体1,关系,实体2", "source,relation,target", "Entity 1,Relationship,Entity 2", "h,r,t"]
)
def test_a_table_of_edges_is_a_long_table(table, header):
    (row,) = build(table("a.csv", "功夫,导演,周星驰", header=header)).graph
    assert (row.subject, row.relation, row.object, row.sources) == ("功夫", "导演", "周星驰", ("a.csv",))


def test_in_a_wide_table_the_source_is_no_subject_and_the_target_no_object(table):
    (row,) = build(table("a.csv", "IMDb,Up,children", header="source,film,target")).graph
    assert (row.subject, row.relation, row.object, row.sources) == ("Up", "target", "children", ("IMDb",))


def test_what_a_spreadsheet_adds_is_no_fact(table, lines):
    rows = ["Ame\u0301lie,01/02/2001,#DIV/0!", "Amélie,2001,8", "Amélie,03/04/1990,7", "合计,,15"]
    result = build(table("films.csv", *rows, header="title,year,rating"))
    assert {line for line in lines(result.graph) if "rating" in line} == {
        "movie,Amélie(2001),rating,8",
        "movie,Amélie(1990),rating,7",
    }
    assert result.rules().items() >= {"empty": 1, "total-row": 1}.items()


def test_a_date_that_lost_its_format_is_read_as_the_date(table, lines, caplog):
    wide = table("films.csv", "英雄,37609,37609", "英雄,33677,", header="片名,上映时间,票房")
    assert lines(build([wide, table("a.csv", "star,甲,生日,28873")]).graph) == {
        *("movie,英雄(2002),上映时间,2002-12-19", "movie,英雄(1992),上映时间,1992-03-14"),
        *("movie,英雄(2002),票房,37609", "star,甲,生日,1979-01-18"),
    }
    assert "37609 is read as 2002-12-19" in caplog.text


def test_unreadable_rows_stop_the_build_unless_they_may_be_rejected(table):
    source = table("a.csv", "star,甲,职业,演员", "star,甲,职业,演员,歌手")
    with pytest.raises(DataError, match=r"a.csv, line 3: the row has 5 cells"):
        build(source)
    result = build(source, skip_invalid=True)
    assert (result.rows_in, len(result.graph), result.rules()) == (2, 1, {"unreadable": 1})


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "1,功夫,喜剧\n", "--columns"),
        ("a.csv", "subject,relation\n功夫,类型\n", "needs the columns"),
        ("a.csv", "subject,relation,object\n", "no triples"),
        ("a.csv", "", "empty"),
        ("a.jsonl", '{"name": "功夫", "messages": [{"message": "好"}]}', "mgcrs convert"),
        ("a.jsonl", "{broken", "line 1"),
        ("a.parquet", "PAR1 and no more", "damaged"),
        ("kb_film.json", '{"功夫": [["功夫", "类型"]]}', "their triples"),
    ],
)
def test_what_is_no_source_is_refused_with_its_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content, "utf-8")
    with pytest.raises(DataError, match=cause):
        build(tmp_path / name)


def test_kdconvs_knowledge_base(shared):
    result = build(shared / "kdconv/travel/kb_travel.json")
    assert (result.rows_in, len(result.graph), len(result.rejects)) == (12_509, 10_968, 0)
    assert stats(result.graph).domains["attraction"].entities == 1154
    assert [finding.rule for finding in validate(result.graph).errors] == ["self-loop"] * 4


def test_risawozs_databases_in_their_zip(shared, lines):
    result = build(shared / "risawoz/RiSAWOZ-Database-and-Ontology.zip")
    entities = {name: size.entities for name, size in stats(result.graph).domains.items()}
    assert len(entities) == 12
    assert entities.items() >= {"attraction": 40, "hotel": 35, "tv_play": 100, "flight": 665}.items()
    assert lines(result.graph) >= {"attraction,拙政园,门票,90元", "tv_play,庆余年,主演,李沁"}
    assert not validate(result.graph).errors


def test_tgredials_catalogue_and_the_tag_table_describe_the_same_films(shared):
    sources = [shared / "tgredial-original/movies_with_mentions.csv", shared / "kg-sources/movie_tags.csv"]
    result = build(sources, columns=["-", "id", "subject", "标签"])
    assert {name: size.entities for name, size in stats(result.graph).domains.items()} == {"movie": 33_834}
    assert "conflict" not in result.rules()
    facts = {(fact.relation, fact.object) for fact in result.graph.facts("精灵鼠小弟")}
    assert facts >= {("上映时间", "1999"), ("编号", "1295242"), ("标签", "童年")}
    assert "上映时间" not in {fact.relation for fact in result.graph.facts("机智的山羊")}


def test_a_corpus_gives_its_triples_but_none_about_its_users(shared):
    corpus = convert("durecdial", [shared / "durecdial2/zh_dev.txt"])
    result = build(corpus)
    users = {entry.value for d in corpus for entry in d.profile_at(len(d.turns)) if entry.key == "姓名"}
    assert len(users) > 50
    assert not users & {row.subject for row in result.graph}
    assert all(source.startswith("dialogue:") for row in result.graph for source in row.sources)
    domains = {row.subject: row.domain for row in result.graph}
    assert [domains[name] for name in ("刘德华", "男儿本色", "火力全开")] == ["star", "movie", "music"]
