import json
import string

import pytest

from mgcrs_data.graph import build, qa, stats, validate

BOOKS = "Title,Author,Genre,Type,Year,Pages,Rating", "Emma,Jane Austen,romance,paperback,1815,474,92"


def domains(*sources, **options):
    return {(row.domain, row.subject) for row in build(sources, **options).graph}


def test_a_missing_domain_is_inferred_or_called_unknown(table):
    rows = ["甲,生日,1979", "甲,演唱,晴天", "晴天,评论,好听"]
    rows += ["功夫,导演,乙", "某物,评论,好", "故宫,地址,北京"]
    sources = [table("a.csv", *rows, header="subject,relation,object"), table("b.csv", "movie,功夫,评分,8")]
    found = {name: domain for domain, name in domains(*sources)}
    assert found == {"甲": "star", "晴天": "music", "功夫": "movie", "某物": "unknown", "故宫": "unknown"}
    assert {domain for domain, _ in domains(*sources, domain="景点")} == {"attraction", "movie"}


@pytest.mark.parametrize("domain", [None, "novel"])
@pytest.mark.parametrize(
    ("name", "header", "row", "inferred"),
    [
        ("Books 2024.csv", *BOOKS, "books"),
        ("书目.csv", "书名,作者,年份,类型", "红楼梦,曹雪芹,1791,小说", "书目"),
        ("phones.csv", "Name,Release date,Weight,Price", "Pixel,2016-10-20,143 g,$649", "phones"),
        ("peaks.csv", "Name,Height,Country", "K2,8611m,Pakistan", "peaks"),
        ("games.csv", "Title,Release date,Publisher,Rating", "Doom,Q4 1993,id,M", "games"),
    ],
)
def test_a_users_own_domain_keeps_its_words_and_escapes_our_limits(
    table, name, header, row, inferred, domain
):
    graph = build(table(name, row, header=header), domain=domain).graph
    assert {(r.relation, r.object) for r in graph} == {
        *list(zip(header.split(","), row.split(","), strict=True))[1:]
    }
    assert list(stats(graph).domains) == [domain or inferred]
    assert not validate(graph).errors


@pytest.mark.parametrize(
    ("header", "domain"), [("片名,评分", "movie"), ("Song title,Rating", "music"), ("name,genres", "unknown")]
)
def test_a_table_of_general_relations_has_the_domain_that_its_header_names(table, header, domain):
    assert domains(table("a.csv", "远山,8", header=header)) == {(domain, "远山")}


def test_a_folder_with_a_file_for_each_book_is_one_domain(tmp_path):
    (folder := tmp_path / "books").mkdir()
    for title in string.ascii_lowercase:
        (folder / f"{title * 3}.json").write_text(json.dumps([{"title": title, "pages": 7}]))
    assert domains(folder) == {("books", title) for title in string.ascii_lowercase}


def test_questions_about_a_book_do_not_take_it_for_a_film(table):
    pairs = qa(build(table("books.csv", BOOKS[1], header=BOOKS[0])).graph, per_triple=100)
    asked = {(pair.turns[0].text, pair.turns[1].text) for pair in pairs}
    assert asked >= {
        ("Who is the author of Emma?", "Jane Austen"),
        ("What is the year of Emma?", "1815"),
        ("What is the genre of Emma?", "romance"),
        ("How many pages does Emma have?", "474"),
    }
    assert not [text for text, _ in asked if not text.isascii() or "release" in text or "original" in text]


def test_a_table_joins_the_domain_that_has_its_subjects_but_a_book_is_not_its_film(table):
    sources = [
        table("books.csv", BOOKS[1], header=BOOKS[0]),
        table("prices.csv", "Emma,$6", "Circe,$9", header="Title,Price"),
    ]
    films = [
        table("films.csv", "Emma,Autumn de Wilde", "Up,Pete Docter", header="Title,Director"),
        table("takings.csv", "Up,735", "Coco,814", header="Title,Box office"),
    ]
    assert domains(*sources) == {("books", "Emma"), ("books", "Circe")}
    assert domains(sources[0], *films) == {("books", "Emma"), *(("movie", n) for n in ("Emma", "Up", "Coco"))}


@pytest.mark.parametrize(("film", "song"), [("films.csv", "songs.csv"), ("a.csv", "b.csv")])
def test_a_film_and_a_song_of_one_title_in_two_tables_are_two_entities(table, film, song):
    sources = [
        table(film, "十年,甲,104", header="名称,导演,拍摄地点"),
        table(song, "十年,乙", header="名称,演唱"),
    ]
    found = {(row.domain, row.relation) for row in build(sources).graph}
    assert found == {("movie", "导演"), ("movie", "拍摄地点"), ("music", "演唱")}


def test_english_rows_keep_their_own_names_beside_chinese_ones(table, lines):
    sources = [
        table(
            "films.csv",
            "Up,Pete Docter,8,PG,family",
            "Coco,,9,PG,",
            header="Title,Directed by,Score,Rating,Genre",
        ),
        table("more films.csv", "Up,Pete Docter", header="title,director"),
        table("most films.csv", "Coco,Lee Unkrich", header="title,director"),
        table("电影.csv", "功夫,周星驰", "Mojito,甲", header="title,director"),
    ]
    graph = build(sources).graph
    assert lines(graph) == {
        *("movie,Up,director,Pete Docter", "movie,Up,Score,8", "movie,Up,Rating,PG", "movie,Up,Genre,family"),
        *("movie,Coco,director,Lee Unkrich", "movie,Coco,Score,9", "movie,Coco,Rating,PG"),
        *("movie,功夫,导演,周星驰", "movie,Mojito,导演,甲"),
    }
    assert len(qa(graph, language="en")) == len(graph)
    graph.save(path := sources[0].with_name("g.parquet"))
    assert lines(build(path).graph) == lines(graph)
