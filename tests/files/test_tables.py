import datetime

import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from mgcrs_data.errors import DataError
from mgcrs_data.files import (
    Broken,
    InputFile,
    find_inputs,
    limits,
    read_tables,
    write_csv,
    write_xlsx,
)
from mgcrs_data.files.tables import headless_tables

COLUMNS = {"name": ["名称"], "value": ["值"]}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("tables") / "table"


def table(path, text=None):
    if text is not None:
        path.write_bytes(text.encode())
    (found,) = read_tables(InputFile.at(path), COLUMNS, list(COLUMNS))
    return found


@pytest.mark.parametrize(
    "text",
    [
        'name,value\na,"1,5"\n',
        "Name ; VALUE\r\n\r\na;1,5;;\r\n;\r\n",
        "我的表, 第一版\n\n名称\t值\na\t1,5\n名称\t值\n",
        "sep=|\nname|value\na|1,5",
        'name, value\ra, "1,5"\r',
        "name ||| value\na ||| 1,5\n",
        "name::value\na::1,5\n",
    ],
)
def test_a_table_is_the_same_however_it_was_saved(path, text):
    found = table(path, text)
    assert (found.header, [row.value for row in found.rows()]) == (["name", "value"], [["a", "1,5"]])


def test_rows_that_cannot_be_trusted_are_broken(path):
    rows = list(table(path, 'name,value\na,1,5\n"b" c,2\nd,3\ne,"4\nf,5\n').rows())
    assert [(row.line, isinstance(row, Broken)) for row in rows] == [
        (2, True),
        (3, True),
        (4, False),
        (5, True),
    ]


def cells(found):
    return [row.cause if isinstance(row, Broken) else row.value for row in found.rows()]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("a|||b|||c|d\ne|||f|||g|h\n", [["a", "b", "c|d"], ["e", "f", "g|h"]]),
        ("a,b,http://c\nd,e,http://f\n", [["a", "b", "http://c"], ["d", "e", "http://f"]]),
        ("a||c\nd||f\n", [["a", "", "c"], ["d", "", "f"]]),
        ('a\tb\t"c\nd\te\tf"\n', [["a", "b", '"c'], ["d", "e", 'f"']]),
        ('a\tb\t"c\nd\te\tf\n', [["a", "b", '"c'], ["d", "e", "f"]]),
        ('a\t"b\nc"\td\n', [["a", "b\nc", "d"]]),
    ],
    ids=["run", "addresses", "empty column", "stray quotes", "open quote", "line break"],
)
def test_a_table_without_a_header_is_cut_where_its_cells_end(path, text, rows):
    path.write_text(text)
    (found,) = headless_tables(InputFile.at(path), 3)
    assert cells(found) == rows
    assert [list(row.values())[:3] for row in found.to_arrow()[0].to_pylist()] == rows


@pytest.mark.parametrize(("given", "mark"), [("<SEP>", "<SEP>"), ("，", "，"), ("space", " "), (r"\t", "\t")])
def test_any_separator_can_be_named(path, given, mark):
    path.write_text(f"name{mark}value\na{mark}1,5\n", "utf-8")
    with find_inputs(path, separator=given) as (file,):
        (found,) = read_tables(file, COLUMNS, ["name"])
        assert found.to_arrow()[0].to_pylist() == [{"name": "a", "value": "1,5", "#line": 2}]


def test_a_nul_breaks_its_own_row(path):
    first, second = cells(table(path, "name,value\na,\0\0\nb,2\n"))
    assert ("not text" in first, second) == (True, ["b", "2"])


def test_a_last_row_that_alone_is_short_and_has_no_line_end_is_cut_off(path):
    assert "cut off" in list(table(path, "name,value\na,1\nb").rows())[-1].cause
    assert list(table(path, "name,value\na,1\nb\n").rows())[-1].value == ["b", ""]


def test_a_line_past_the_limit_is_refused_once(path, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 100)
    with pytest.raises(DataError, match="line 2: the record is longer"):
        table(path, "name,value\na," + "x" * 500)


def test_two_columns_of_one_name_must_agree(path):
    assert table(path, "name,value,value\na,1,1\n").header == ["name", "value", "value 3"]
    with pytest.raises(DataError, match="two columns are named"):
        table(path, "name,value,value\na,1,2\n")


def test_a_missing_column_is_named_with_those_found(path):
    with pytest.raises(DataError, match="columns name, value; it has: name, worth"):
        table(path, "name,worth\na,1\n")


_CELL = st.sampled_from(
    ["", "a", " a", '"a\nb"', '"a""b"', 'a"b', '"a" b', "'=1", "'a", "name", "value", '"', "　"]
)


@given(st.lists(st.tuples(_CELL, _CELL).map(",".join) | _CELL, max_size=5))
@example(['"a\nb",1', "", "name,value", "'=1,a"])
def test_arrow_columns_hold_the_same_rows_and_lines(path, lines):
    found = table(path, "\n".join(["title", "name,value", *lines]))
    columns, broken = found.to_arrow()
    rows = list(found.rows())
    assert broken == [row for row in rows if isinstance(row, Broken)]
    expected = [[*row.value, row.line] for row in rows if not isinstance(row, Broken)]
    assert [list(row.values()) for row in columns.to_pylist()] == expected


@pytest.mark.parametrize("write", [write_csv, write_xlsx])
@given(
    st.text(st.characters(exclude_characters="\0\r\ufffe\uffff", codec="utf-8")) | st.text("'=+-@ \t\n1\",")
)
@example("<r><t>a</t></r>")
@example("_x0041_")
def test_any_text_that_is_written_reads_back(path, write, text):
    with path.open("wb") as file:
        write(file, ["name", "value"], [["a", text]])
    assert [row.value for row in table(path).rows()] == [["a", text]]


def test_a_formula_is_written_as_text(tmp_path):
    with (tmp_path / "a.xlsx").open("wb") as xlsx, (tmp_path / "a.csv").open("wb") as csv:
        for write, file in ((write_xlsx, xlsx), (write_csv, csv)):
            write(file, ["name"], [["=1+1"], ["@a"], ["\t-b"], ["-5"]])
    assert {cell.data_type for cell in openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"]} == {"s"}
    assert (tmp_path / "a.csv").read_text("utf-8-sig").split("\n") == [
        "name",
        "'=1+1",
        "'@a",
        "'\t-b",
        "-5",
        "",
    ]


def test_a_cell_too_long_for_a_workbook_is_refused_not_cut(path):
    with path.open("wb") as file, pytest.raises(DataError, match="row 2, column name"):
        write_xlsx(file, ["name"], [["x" * 40_000]])


def test_a_workbook_gives_what_its_cells_show_and_names_the_rest(tmp_path, caplog):
    book = openpyxl.Workbook()
    book.active.append(["notes"])
    sheet = book.create_sheet("data")
    for row in (["title"], [], ["名称", "值"], [7, 3.9], [None, datetime.datetime(2024, 5, 1)]):
        sheet.append(row)
    sheet.merge_cells("A4:A5")
    book.copy_worksheet(sheet).sheet_state = "hidden"
    book.save(tmp_path / "a.xlsx")
    rows = [(row.line, row.value) for row in table(tmp_path / "a.xlsx").rows()]
    assert rows == [(4, ["7", "3.9"]), (5, ["7", "2024-05-01"])]
    for named in ("sheet Sheet has no header", "sheet data Copy is hidden", "header in line 3: 'title'"):
        assert named in caplog.text
