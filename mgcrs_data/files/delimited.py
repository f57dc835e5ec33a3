"""CSV and TSV."""

import csv
import re
from collections import deque
from collections.abc import Iterator

import pyarrow as pa

from mgcrs_data.errors import DataError
from mgcrs_data.files import limits
from mgcrs_data.files.inputs import InputFile
from mgcrs_data.files.records import Broken, Located
from mgcrs_data.files.text import NOT_TEXT, UNDECODED, open_text

Row = Located[list[str]]
SEPARATORS = ",\t;|"
_CUT_OFF = "the file ends in the middle of this row; it is cut off, or needs a line end"
# A spreadsheet runs a cell that starts like a formula. An apostrophe before it prevents that.
_FORMULA = r"'*\s*[=+\-@＝＋－＠]"
_STARTS_LIKE_A_FORMULA = re.compile(rf"(?!-[\d.]+\Z){_FORMULA}")
_GUARDED = re.compile(f"'{_FORMULA}")


def guard(cell: str) -> str:
    """A cell that no spreadsheet runs. `csv_rows` undoes this."""
    return f"'{cell}" if _STARTS_LIKE_A_FORMULA.match(cell) else cell


def csv_rows(file: InputFile, separator: str) -> Iterator[Row | Broken]:
    """Every row, with the line where it starts."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_CHARACTERS))
    taken: list[str] = []
    with open_text(file) as stream:

        def lines() -> Iterator[str]:
            while line := stream.readline(limits.RECORD_CHARACTERS + 1):
                if len(line) > limits.RECORD_CHARACTERS:
                    raise DataError(f"{file.name}, line {reader.line_num + 1}: {limits.TOO_LONG}")
                taken.append(line)
                yield line

        reader = csv.reader(lines(), delimiter=separator, strict=True, skipinitialspace=True)
        widths = deque[int](maxlen=3)
        while True:
            number = reader.line_num + 1
            taken.clear()
            try:
                cells, text = next(reader), "".join(taken)
                widths.append(len(cells))
                # A last row with no line end may be whole, but not if it alone lacks cells.
                cut = not text.endswith("\n") and len(widths) == 3 and widths[0] == widths[1] > widths[2]
                yield Broken(number, _CUT_OFF, text) if cut and text.strip() else _row(number, cells, text)
            except StopIteration:
                return
            except csv.Error as error:
                yield _misquoted(number, taken, separator, error)


def _row(number: int, cells: list[str], text: str) -> Row | Broken:
    if len(text) > limits.RECORD_CHARACTERS:
        return Broken(number, limits.TOO_LONG, text[:200])
    if UNDECODED.search(text):
        return Broken(number, NOT_TEXT, text)
    return Located(number, [c[1:] if _GUARDED.match(c) else c for c in cells] if "'" in text else cells)


def _misquoted(number: int, lines: list[str], separator: str, error: csv.Error) -> Row | Broken:
    text = "".join(lines)
    if "limit" in str(error):
        return Broken(number, limits.TOO_LONG, text[:200])
    if "end of data" in str(error):
        return Broken(number, "a quote is never closed; the file is cut off, or the cell needs quoting", text)
    if separator == "\t" and len(lines) == 1:
        # Scripts write TSV without quoting, so that a quote is just text.
        return _row(number, text.rstrip("\n").split("\t"), text)
    return Broken(number, 'text follows a closing quote; quote the whole cell, and double each " in it', text)


def csv_columns(text: str, separator: str, width: int) -> pa.Table | None:
    """What `csv_rows` reads, many times faster; or None unless every row is well quoted and `width` wide."""
    import pyarrow.compute as pc
    import pyarrow.csv

    data = pa.py_buffer(text.encode())
    offsets = pa.py_buffer(bytes(8) + data.size.to_bytes(8, "little"))
    whole = pa.Array.from_buffers(pa.large_string(), 1, [None, offsets, data])
    edge = f"\\n\\x{ord(separator):02x}"
    cell = f'(?:"(?:[^"]|"")*"|[^" {edge}][^{edge}]*|)'
    if not pc.match_substring_regex(whole, rf"\A{cell}(?:[{edge}]{cell})*\z").true_count:
        return None
    names = [str(index) for index in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=names),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    if _GUARDED.search(text):
        columns = [pc.replace_substring_regex(column, f"^'({_FORMULA})", r"\1") for column in table.columns]
        return pa.Table.from_arrays(columns, names)
    return table
