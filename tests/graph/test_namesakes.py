from itertools import permutations

import pytest

from mgcrs_data.graph import build, validate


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


@pytest.mark.parametrize(
    ("tables", "names"),
    [
        # Ids that number a table's rows.
        (["id,subject,relation,object 1,功夫,导演,甲 2,功夫,主演,乙"], "功夫"),
        (["id,片名,导演 1,功夫,甲 2,英雄,乙", "id,片名,评分 1,英雄,8 2,功夫,9"], "功夫 英雄"),
        (["编号,片名,导演 A1,功夫,甲 A2,英雄,乙", "编号,片名,评分 B7,功夫,8 B8,家,9"], "功夫 英雄 家"),
        (["id,片名,导演 11,功夫,甲 12,英雄,乙", "id,片名,评分 11,功夫,8 12,家,9 13,英雄,7"], "功夫 英雄 家"),
        (["id,片名,年份 A,家,1957 B,家,2007", "id,片名,年份 X,家,2007 Y,家,1957"], "家(1957) 家(2007)"),
        (["id,片名,年份,导演 1,船,1997,甲 2,家,1957,乙 3,船,1998,甲 4,家,1957,丙"], "船 家(2) 家(4)"),
        (["id,片名,评分 1,家,7 2,家,8"], "家(1) 家(2)"),
        # Ids that two tables share.
        (["id,片名,评分 71,功夫,8 52,家,7", "id,片名,评分 71,功夫,8 93,家,6"], "功夫 家(52) 家(93)"),
        (["id,片名,导演 A,家,甲", "id,片名,导演 X,家,乙"], "家(A) 家(X)"),
        # Releases in several countries.
        (["片名,上映时间 船,1997-12-19", "片名,上映时间 船,1998-04-03"], "船"),
        (["片名,上映时间 船,1997-12-19(美国) 船,1998-04-03(中国大陆)"], "船"),
        (["片名,年份,导演 龙猫,1988,甲", "片名,年份,导演 龙猫,2018,甲"], "龙猫"),
        (["title,release_date,rating Up,2009-05-29,8", "title,release_date,rating Up,2010-01-15,8"], "Up"),
        # Remakes.
        (["片名,上映时间 英雄,1992", "片名,上映时间 英雄,2002"], "英雄(1992) 英雄(2002)"),
        (["片名,年份,导演 家,2007,甲", "片名,年份,导演 家,2008,乙"], "家(2007) 家(2008)"),
        (["片名,年份,导演 家,1997,甲 家,2007,甲"], "家(1997) 家(2007)"),
        (["片名,导演 家(2007),甲 家(2008),甲"], "家(2007) 家(2008)"),
        (["name,year,price Golf,2019,1 Golf,2020,2"], "Golf(2019) Golf(2020)"),
    ],
)
def test_rows_of_one_title_are_one_entity_unless_something_tells_them_apart(table, tables, names):
    for order in permutations(tables):
        sources = [table(f"{n}.csv", *text.split(), header="") for n, text in enumerate(order)]
        result = build(sources)
        assert sorted(name for _, name in {(row.domain, row.subject) for row in result.graph}) == sorted(
            names.split()
        )
        assert not len(result.rejects)
        assert not validate(result.graph).errors


def test_a_long_table_cannot_say_that_two_release_dates_are_of_one_film(table):
    assert build(table("a.csv", "movie,家,上映时间,1957", "movie,家,上映时间,2007")).rules() == {
        "conflict": 2
    }
