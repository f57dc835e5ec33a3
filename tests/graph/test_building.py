import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mgcrs_data.formats import convert
from mgcrs_data.graph import Graph, build, qa, validate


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
        *("movie,泰坦尼克号,导演,James Cameron", "star,甲,外文名,Eason Chan", "star,TFBOYS,代表作,Heart"),
        *("music,Like That,评论,好听", "star,甲,演唱,Coupe", "music,Coupe,作词,Kris Wu"),
    ]
    dropped = [
        "movie,千と千尋の神隠し,类型,动画",
        *("movie,Titanic,导演,James Cameron", "movie,Titanic,评分,9.5", "star,Tom Hanks,Known for,Big"),
        *("star,甲,评论,very good actor", "star,甲,座右铭,Never give up on your dreams"),
    ]
    source = table("a.csv", *kept, *dropped)
    result = build(source, language="zh")
    assert lines(result.graph) == set(kept)
    assert result.rules() == {"language-english": 5, "language-japanese": 1}
    assert len(build(source).graph) == len(kept + dropped)


def test_a_foreign_entry_that_is_dropped_contradicts_nothing(table, lines):
    source = table("a.csv", "star,甲,星座,摩羯座", "star,甲,星座,Capricorn")
    assert lines(build(source, language="zh").graph) == {"star,甲,星座,摩羯座"}


@pytest.mark.parametrize(
    ("relation", "values", "conflict"),
    [
        *(
            ("出生地", values, False)
            for values in ("美国|加利福尼亚州|康科德", "加拿大|伦敦", "北海道岛|札幌市")
        ),
        *(("出生地", values, False) for values in ("美国 纽约|美国纽约罗切斯特", "USA|New Mexico|美国")),
        *(
            ("出生地", values, True)
            for values in ("北京|上海市", "中国广东|中国 湖南", "美国|Canada", "Paris|London")
        ),
        ("地址", "北京市景山前街4号|景山前街4号", False),
        ("地址", "景山前街4|景山前街41号", True),
    ],
)
def test_places_conflict_only_if_they_lie_apart(table, relation, values, conflict):
    result = build(table("a.csv", *(f"star,甲,{relation},{value}" for value in values.split("|"))))
    assert len(result.graph) == (0 if conflict else len(values.split("|")))
    assert "cardinality" not in {finding.rule for finding in validate(result.graph).errors}


def test_no_song_that_durecdial_recommends_is_dropped_for_its_language(shared):
    corpus = convert("durecdial", [shared / "durecdial2/zh_dev.txt"])
    whole, chinese = ({row.subject for row in build(corpus, language=code).graph} for code in (None, "zh"))
    assert whole - chinese == {"不要害怕"}  # Its only fact is a comment in English.
    assert chinese >= {"Like That", "November Rain", "KISS GOODBYE(Live)"}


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
@pytest.mark.parametrize("atomic_folder", [False, True])
def test_no_output_replaces_a_source(mgcrs, table, tmp_path, option, atomic_folder):
    source = table("a.csv", "star,甲,职业,演员")
    before = source.read_bytes()
    named = tmp_path if atomic_folder else source
    mgcrs("kg", "build", named, "-o", tmp_path.parent / "g.parquet", option, source, status=2)
    assert source.read_bytes() == before


@pytest.mark.parametrize(
    "command",
    [
        "build SOURCE -o out",
        *(
            f"build SOURCE -o new.parquet --rejects out.{suffix}"
            for suffix in ("csv", "tsv", "xlsx", "jsonl")
        ),
        *(f"export g.parquet --format {name} -o out" for name in ("csv", "graphml", "ntriples")),
        "qa g.parquet -o out",
        "link g.parquet c.parquet -o out",
        *(f"show g.parquet 甲 --draw out.{suffix}" for suffix in ("svg", "html")),
    ],
)
def test_a_command_replaces_its_own_output_and_no_other_file(mgcrs, table, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    source = table("a.csv", "star,甲,职业,演员", "star,甲,生日,")
    (graph := build(source).graph).save("g.parquet")
    qa(graph).save("c.parquet")
    words = command.replace("SOURCE", source.name).split()
    mgcrs("kg", *words)
    mgcrs("kg", *words)
    for other in ("a.csv", "c.parquet" if words[0] == "build" else "g.parquet"):
        (tmp_path / words[-1]).write_bytes(before := (tmp_path / other).read_bytes())
        assert "left as it is" in mgcrs("kg", *words, status=2).stderr
        assert (tmp_path / words[-1]).read_bytes() == before


def test_the_encoding_and_the_separator_can_be_named(mgcrs, tmp_path, lines):
    (tmp_path / "a.txt").write_bytes("subject~relation~object\nÅ~Note~a, b".encode("cp850"))
    options = ("--encoding", "cp850", "--separator", "~", "--domain", "x")
    mgcrs("kg", "build", tmp_path / "a.txt", *options, "-o", tmp_path / "g.parquet")
    assert lines(Graph.load(tmp_path / "g.parquet")) == {"x,Å,Note,a, b"}
