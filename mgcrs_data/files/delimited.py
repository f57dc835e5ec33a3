"""CSV and TSV."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from functools import partial
from typing import TextIO

import pyarrow as pa

from mgcrs_data.errors import DataError
from mgcrs_data.files import limits
from mgcrs_data.files.inputs import InputFile
from mgcrs_data.files.records import Broken, Located
from mgcrs_data.files.text import NOT_TEXT, UNDECODED, open_text

Row = Located[list[str]]
_SEPARATORS = ",\t;|"
_RUN_OF_MARKS = re.compile(r"""([^\w\s,."'。…—])\1+""")
_CUT_OFF = "the file ends in the middle of this row; it is cut off, or needs a line end"
# A spreadsheet runs a cell that starts like a formula. An apostrophe before it prevents that.
_FORMULA = r"'*\s*[=+\-@＝＋－＠]"
_STARTS_LIKE_A_FORMULA = re.compile(rf"(?!-[\d.]+\Z){_FORMULA}")
_GUARDED = re.compile(f"'{_FORMULA}")


def guard(cell: str) -> str:
    """A cell that no spreadsheet runs. `csv_rows` undoes this."""
    return f"'{cell}" if _STARTS_LIKE_A_FORMULA.match(cell) else cell


def separators(file: InputFile) -> list[str]:
    """What may stand between the cells: the usual marks, and first a run such as `|||` in most lines."""
    if file.separator:
        return [file.separator]
    with open_text(file) as stream:
        lines = [line for line in stream.read(2**14).split("\n")[:50] if line.strip()]
    runs = Counter(run for line in lines for run in {match[0] for match in _RUN_OF_MARKS.finditer(line)})
    return [*(run for run, count in runs.most_common(3) if 2 * count > len(lines)), *_SEPARATORS]


def csv_rows(file: InputFile, separator: str) -> Iterator[Row | Broken]:
    """Every row, with the line where it starts."""
    with open_text(file) as stream:
        lines = _lines(file.name, stream)
        yield from _quoted_rows(lines, separator) if len(separator) == 1 else _split(1, lines, separator)


def _lines(name: str, stream: TextIO) -> Iterator[str]:
    for number, line in enumerate(iter(partial(stream.readline, limits.RECORD_CHARACTERS + 1), ""), 1):
        if len(line) > limits.RECORD_CHARACTERS:
            raise DataError(f"{name}, line {number}: {limits.TOO_LONG}")
        yield line


def _quoted_rows(lines: Iterator[str], separator: str) -> Iterator[Row | Broken]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_CHARACTERS))
    taken, widths = list[str](), deque[int](maxlen=3)

    def noted() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    reader = csv.reader(noted(), delimiter=separator, strict=True, skipinitialspace=True)
    while True:
        number = reader.line_num + 1
        taken.clear()
        try:
            cells, text = next(reader), "".join(taken)
        except StopIteration:
            return
        except csv.Error as error:
            unquoted = separator == "\t" and "limit" not in str(error) and _are_rows(taken)
            yield from _split(number, taken, "\t") if unquoted else [_misquoted(number, taken, error)]
            continue
        widths.append(len(cells))
        if separator == "\t" and len(taken) > 1 and _are_rows(taken) and "\t" in "".join(cells):
            yield from _split(number, taken, "\t")
        elif text[-1] != "\n" and text.strip() and len(widths) == 3 and widths[0] == widths[1] > widths[2]:
            # A last row with no line end may be whole, but not if it alone lacks cells.
            yield Broken(number, _CUT_OFF, text)
        else:
            yield _row(number, cells, text)


def _are_rows(lines: list[str]) -> bool:
    """Scripts write TSV without quoting. If what a quote joined are whole rows, that quote is just text."""
    return len({line.count("\t") for line in lines if line.strip()}) == 1


def _split(first: int, lines: Iterable[str], separator: str) -> Iterator[Row | Broken]:
    for number, line in enumerate(lines, first):
        yield _row(number, [cell.strip() for cell in line.split(separator)], line)


def _row(number: int, cells: list[str], text: str) -> Row | Broken:
    if len(text) > limits.RECORD_CHARACTERS:
        return Broken(number, limits.TOO_LONG, text[:200])
    if UNDECODED.search(text):
        return Broken(number, NOT_TEXT, text)
    return Located(number, [c[1:] if _GUARDED.match(c) else c for c in cells] if "'" in text else cells)


def _misquoted(number: int, lines: list[str], error: csv.Error) -> Broken:
    text = "".join(lines)
    if "limit" in str(error):
        return Broken(number, limits.TOO_LONG, text[:200])
    if "end of data" in str(error):
        return Broken(number, "a quote is never closed; the file is cut off, or the cell needs quoting", text)
    return Broken(number, 'text follows a closing quote; quote the whole cell, and double each " in it', text)


def csv_columns(text: str, separator: str, width: int) -> pa.Table | None:
    """What `csv_rows` reads, many times faster; or None unless every row is well quoted and `width` wide."""
    import pyarrow.compute as pc
    import pyarrow.csv

    if len(separator.encode()) > 1 or separator == " ":
        return None
    data = pa.py_buffer(text.encode())
    offsets = pa.py_buffer(bytes(8) + data.size.to_bytes(8, "little"))
    whole = pa.Array.from_buffers(pa.large_string(), 1, [None, offsets, data])
    edge = f"\\n\\x{ord(separator):02x}"
    quoted = '[^"\\t]' if separator == "\t" else '[^"]'
    cell = f'(?:"(?:{quoted}|"")*"|[^" {edge}][^{edge}]*|)'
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
