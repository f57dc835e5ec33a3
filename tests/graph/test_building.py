import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mgcrs_data.graph import Graph, build, validate


def rejected(result):
    return sorted((row["rule"], row["object"]) for row in result.rejects.to_pylist())


def test_duplicates_merge_across_aliases_and_spellings_and_keep_their_sources(table):
    first = table("a.csv", "movie,2046,上映日期,2004年06月25日", "star,甲,身高,1.72米", "star,甲,身高,1.72米")
    second = table("b.csv", "电影, 2046 ,Release date,2004-6-25", "STAR,甲,height,172cm")
    result = build([first, second])
    assert [(row.relation, row.object, row.sources) for row in result.graph] == [
        ("上映时间", "2004-6-25", ("a.csv", "b.csv")),
        ("身高", "1.72米", ("a.csv", "b.csv")),
    ]
    assert (result.rows_in, result.merged, len(result.rejects)) == (5, 3, 0)


def test_disagreement_drops_a_one_valued_relation_only(table, lines):
    first = table(
        "a.csv", "star,甲,星座,狮子座", "star,甲,职业,演员", "movie,十年,评分,7", "star,甲,生日,1979"
    )
    second = table(
        "b.csv", "star,甲,星座,白羊座", "star,甲,职业,歌手", "tv_play,十年,评分,8", "star,甲,生日,1979-1-18"
    )
    result = build([first, second])
    assert rejected(result) == [("conflict", "狮子座"), ("conflict", "白羊座"), ("less-precise", "1979")]
    assert lines(result.graph) == {
        *("star,甲,职业,演员", "star,甲,职业,歌手", "star,甲,生日,1979-1-18"),
        *("movie,十年,评分,7", "tv_play,十年,评分,8"),
    }


def test_chinese_only_drops_japanese_and_english_but_not_chinese_with_some_latin(table, lines):
    kept = [
        *(
            "star,甲,身高,172cm",
            "star,甲,血型,AB",
            "star,甲,生日,June 25 2004",
            "movie,2046,简介,一部IMAX电影",
        ),
        *("music,Hold Me Down(中文版),演唱,甲", "star,克里斯托弗・诺兰,职业,导演", "star,S.H.E,职业,歌手"),
        "star,久石让,简介,日本作曲家，为《となりのトトロ》等许多动画电影写过配乐，也是钢琴家和指挥家，作品在世界各地上演，深受听众喜爱",
    ]
    dropped = [
        "movie,千と千尋の神隠し,类型,动画",
        "movie,Titanic,类型,爱情",
        "movie,泰坦尼克号,导演,James Cameron",
    ]
    source = table("a.csv", *kept, *dropped)
    result = build(source, language="zh")
    assert lines(result.graph) == set(kept)
    assert result.rules() == {"language-english": 2, "language-japanese": 1}
    assert len(build(source).graph) == len(kept + dropped)


def test_a_foreign_entry_that_is_dropped_contradicts_nothing(table, lines):
    source = table("a.csv", "star,甲,星座,摩羯座", "star,甲,星座,Capricorn")
    assert lines(build(source, language="zh").graph) == {"star,甲,星座,摩羯座"}


def test_films_of_one_title_are_told_apart_by_year_or_else_by_id(table, lines):
    wide = table("a.csv", "英雄,2002-12-19,7", "英雄,1992,6", "功夫,2004,8", header="片名,上映时间,评分")
    ids = table("b.csv", "1,家(0),甲", "2,家(0),乙", "3,英雄(2002),丙", header="id,title,导演")
    long = table("c.csv", "movie,功夫(2004),类型,喜剧", "movie,英雄（1992）,类型,剧情")
    result = build([wide, ids, long], domain="movie")
    assert lines(result.graph) >= {
        *(
            "movie,英雄(2002),评分,7",
            "movie,英雄(2002),导演,丙",
            "movie,英雄(1992),评分,6",
            "movie,英雄(1992),类型,剧情",
        ),
        *("movie,家(1),导演,甲", "movie,家(2),导演,乙", "movie,功夫,评分,8", "movie,功夫,类型,喜剧"),
    }
    assert "conflict" not in result.rules()


def test_an_id_that_numbers_the_rows_of_a_long_table_splits_no_entity(table):
    source = table("a.csv", "1,功夫,导演,甲", "2,功夫,主演,乙", header="id,subject,relation,object")
    assert {row.subject for row in build(source).graph} == {"功夫"}


def test_ids_that_number_the_rows_of_wide_tables_split_no_entity(table):
    first = table("a.csv", "1,功夫,甲", "2,英雄,乙", header="id,片名,导演")
    second = table("b.csv", "1,英雄,8", "2,功夫,9", header="id,片名,评分")
    result = build([first, second], domain="movie")
    assert [row.subject for row in result.graph] == ["功夫", "功夫", "英雄", "英雄"]


def test_a_missing_domain_is_inferred_or_called_unknown(table):
    rows = [
        "甲,生日,1979",
        "甲,演唱,晴天",
        "晴天,评论,好听",
        "功夫,导演,乙",
        "某物,评论,好",
        "故宫,地址,北京",
    ]
    sources = [table("a.csv", *rows, header="subject,relation,object"), table("b.csv", "movie,功夫,评分,8")]
    found = {row.subject: row.domain for row in build(sources).graph}
    assert found == {"甲": "star", "晴天": "music", "功夫": "movie", "某物": "unknown", "故宫": "unknown"}
    assert {row.domain for row in build(sources, domain="景点").graph} == {"attraction", "movie"}


def test_what_is_outside_the_ontology_is_kept_with_a_warning(table, caplog, lines):
    assert lines(build(table("a.csv", "car,甲,油耗,5")).graph) == {"car,甲,油耗,5"}
    assert [record.message[-3:].strip() for record in caplog.records] == ["car", "油耗"]


_rows = st.tuples(
    st.sampled_from(["star", "movie", ""]),
    st.sampled_from(["甲", "乙 ", "Hero", ""]),
    st.sampled_from(["生日", "birthday", "职业", "其他"]),
    st.sampled_from(["1979", "1979-1-18", "1979年01月18日", "1980", "演员", "", "N/A"]),
)


@given(rows=st.lists(_rows, min_size=1, max_size=25))
def test_every_row_is_accounted_for_in_any_order(tmp_path_factory, rows):
    path, graphs = tmp_path_factory.getbasetemp() / "rows.jsonl", []
    for order in (rows, rows[::-1]):
        keys = ("domain", "subject", "relation", "object")
        path.write_text("\n".join(json.dumps(dict(zip(keys, row, strict=True))) for row in order))
        result = build(path, language="zh")
        assert len(rows) == result.rows_in == len(result.graph) + result.merged + len(result.rejects)
        assert "cardinality" not in {finding.rule for finding in validate(result.graph).errors}
        graphs.append(list(result.graph))
    assert graphs[0] == graphs[1]


def test_the_command_writes_the_rejects_beside_the_graph_with_their_lines(mgcrs, table, tmp_path):
    source = table("a.csv", "star,甲,星座,=1+1", "star,甲,星座,白羊座", "star,甲,职业,", "star,甲,职业,演员")
    counts = json.loads(mgcrs("kg", "build", source, "-o", tmp_path / "g.parquet", "--json").stdout)
    assert counts == {
        "rows_in": 4,
        "triples": 1,
        "merged": 0,
        "rejected": 3,
        "rules": {"conflict": 2, "empty": 1},
    }
    rejects = list(csv.DictReader((tmp_path / "g.rejects.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["rule"], row["object"], row["where"][-6:]) for row in rejects] == [
        ("conflict", "'=1+1", "line 2"),
        ("conflict", "白羊座", "line 3"),
        ("empty", "", "line 4"),
    ]
    assert len(Graph.load(tmp_path / "g.parquet")) == 1


@pytest.mark.parametrize("option", ["-o", "--rejects"])
@pytest.mark.parametrize("whole_folder", [False, True])
def test_no_output_replaces_a_source(mgcrs, table, tmp_path, option, whole_folder):
    source = table("a.csv", "star,甲,职业,演员")
    before = source.read_bytes()
    named = tmp_path if whole_folder else source
    mgcrs("kg", "build", named, "-o", tmp_path.parent / "g.parquet", option, source, status=2)
    assert source.read_bytes() == before
