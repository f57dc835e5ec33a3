import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mgcrs_data.errors import DataError
from mgcrs_data.files import Broken, InputFile, json_records, limits

RECORDS = [{"n": n, "text": '好\\ "]\n' * 40, "list": [True, None, -1.5e-9, {"a": []}]} for n in range(400)]
LAYOUTS = {
    "lines": lambda records: "\n\n".join(map(json.dumps, records)),
    "array": json.dumps,
    "indented array": lambda records: json.dumps(records, indent=2, ensure_ascii=False),
    "array of lines": lambda records: "[\n" + ",\n".join(map(json.dumps, records)) + "\n]\n",
    "indented objects": lambda records: "\n".join(json.dumps(record, indent=1) for record in records),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("json") / "a.json"

    def records(content, **options):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(json_records(InputFile.at(path), **options))

    return records


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_records_wherever_a_block_ends(read, layout, monkeypatch):
    monkeypatch.setattr(limits, "MIB", 37)
    assert [record.value for record in read(LAYOUTS[layout](RECORDS))] == RECORDS


@pytest.mark.parametrize("layout", ["lines", "indented array", "array of lines", "indented objects"])
def test_reading_goes_on_after_a_syntax_error_and_names_its_line(read, layout):
    text = LAYOUTS[layout](RECORDS[:4]).replace('"n": 1', '"n" 1').replace('"n": 3', '"n": ?')
    lines = [text[: text.index(fault)].count("\n") + 1 for fault in ('"n" 1', '"n": ?')]
    records = read(text)
    assert [record.line for record in records if isinstance(record, Broken)] == lines
    assert [record.value["n"] for record in records if not isinstance(record, Broken)] == [0, 2]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_file_that_is_cut_anywhere_says_so(read, layout):
    text = LAYOUTS[layout](RECORDS[:2]).rstrip()
    for lost in range(1, 90):
        assert "cut off" in read(text[:-lost])[-1].cause


def test_a_bad_byte_breaks_its_own_line_only(read):
    first, second, third = read('{"a": "你好啊"}\n'.encode() + b'{"a": "\xff"}\n{"a": "\\ud83d"}')
    assert first.value == {"a": "你好啊"}
    assert "not text" in second.cause
    assert "not text" in third.cause


def test_nan_is_a_missing_value(read):
    assert read('{"topic": NaN}')[0].value == {"topic": None}


def test_long_and_deep_records_are_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 3_000_000)
    text, nested = "x" * 9_000_000, "[" * 1_000_000 + "]" * 1_000_000
    long, deep, good = read(f'{{"a": "{text}"}}\n{{"a": {nested}}}\n{{}}')
    assert (long.cause, deep.cause, good.line) == (limits.TOO_LONG, limits.TOO_DEEP, 3)
    with pytest.raises(DataError, match="longer than the limit"):
        read(f'[{{"a": "{text}"}}]')


def test_python_literals_are_data_and_never_run(read):
    literal, call = read("{'a': (None, True)}\n{'a': print(1)}", python_literals=True)
    assert literal.value == {"a": [None, True]}
    assert isinstance(call, Broken)


@given(st.text('[]{}",:\\ \n1tu好', min_size=1, max_size=30))
def test_any_text_gives_records_or_a_clear_error(read, text):
    try:
        assert all(1 <= record.line <= text.count("\n") + 1 for record in read(text))
    except DataError as error:
        assert "a.json" in str(error)  # noqa: PT017
