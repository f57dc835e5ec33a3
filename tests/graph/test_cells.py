import pytest

from mgcrs_data.graph import build


def values(table, relation, *cells):
    rows = ([f"片{n}", cell] for n, cell in enumerate(cells))
    return {row.object for row in build(table("a.csv", *rows, header=f"name,{relation}")).graph.facts("片0")}


@pytest.mark.parametrize(
    ("relation", "cell"),
    [
        *(
            ("starring", name)
            for name in ("AC/DC", "Robert Downey, Jr.", "Austen, Jane", "Tolkien, J. R. R.")
        ),
        *(("starring", name) for name in ("Earth, Wind & Fire", "Tyler, the Creator", "10,000 Maniacs")),
        *(
            ("代表作", name)
            for name in ("Face/Off", "Fate/stay night", "乱马1/2", "Fahrenheit 9/11", "你好，李焕英")
        ),
        ("alma mater", "University of California, Berkeley"),
        ("studio", "Simon &amp; Schuster"),
        ("studio", "Metro/Goldwyn"),
        ("主演", "周迅（饰甲、乙）"),
    ],
)
def test_a_name_is_not_cut_at_its_own_comma_or_slash(table, relation, cell):
    assert values(table, relation, cell) == {cell}


@pytest.mark.parametrize(
    ("relation", "cell", "expected"),
    [
        ("starring", "Robert Downey, Jr. / Gwyneth Paltrow", "Robert Downey, Jr.+Gwyneth Paltrow"),
        ("starring", "Robert Downey, Jr., Gwyneth Paltrow", "Robert Downey, Jr.+Gwyneth Paltrow"),
        ("starring", "Tom Hanks/Meg Ryan", "Tom Hanks+Meg Ryan"),
        ("starring", "AC/DC; Cher", "AC/DC+Cher"),
        ("主演", "周星驰/元秋", "周星驰+元秋"),
        ("主演", "周星驰，元秋，", "周星驰+元秋"),
        ("代表作", "你好，李焕英、功夫", "你好，李焕英+功夫"),
        ("代表作", "《爱、死亡》、《家》", "《爱、死亡》+《家》"),
        ("genre", "Action/Comedy,Drama|R&B", "Action+Comedy+Drama+R&B"),
        ("genre", "N/A, Drama", "Drama"),
    ],
)
def test_a_list_is_cut_between_its_values(table, relation, cell, expected):
    assert values(table, relation, cell) == set(expected.split("+"))


def test_the_rest_of_a_column_shows_that_a_doubtful_cell_is_a_list(table):
    assert values(table, "cast", "Tom Holland, Zendaya") == {"Tom Holland, Zendaya"}
    assert values(table, "cast", "Tom Holland, Zendaya", "Tom Hanks, Meg Ryan") == {"Tom Holland", "Zendaya"}
    assert values(table, "cast", "Cher/Madonna", "Cher", "Madonna") == {"Cher", "Madonna"}
