"""Tables with a header, whatever their file format, separator and spelling."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial, reduce
from itertools import islice

import pyarrow as pa

from mgcrs_data.errors import DataError
from mgcrs_data.files.delimited import SEPARATORS, Row, csv_columns, csv_rows
from mgcrs_data.files.inputs import InputFile
from mgcrs_data.files.records import Broken, Located
from mgcrs_data.files.text import read_text
from mgcrs_data.files.workbooks import is_workbook, worksheets

TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods", ".et"})
_HEADER_ROWS = 50

Rows = Callable[[], Iterable[Row | Broken]]


class NoHeaderError(DataError):
    """No row near the top of a file names the required columns."""


def spelling(name: str) -> str:
    """Equal for `Dialogue ID`, `dialogue_id` and `ＤＩＡＬＯＧＵＥ－ＩＤ`."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name)).casefold()


@dataclass(frozen=True)
class Table:
    """A CSV file or one sheet. A column that `read_tables` was told of has that name in `header`."""

    file: InputFile
    sheet: str | None
    header: list[str]
    header_line: int
    _source: Rows
    _separator: str | None = None

    @property
    def name(self) -> str:
        """For messages: the file, and the sheet if it has sheets."""
        return self.file.name if self.sheet is None else f"{self.file.name}, sheet {self.sheet}"

    def rows(self) -> Iterator[Row | Broken]:
        """The rows below the header, as wide as it. Empty rows and repeats of the header are left out."""
        width, heading = len(self.header), None
        for row in self._source():
            if isinstance(row, Broken):
                if row.line > self.header_line:
                    yield row
            elif row.line <= self.header_line:
                heading = row.value
            elif row.value == heading or not "".join(row.value).strip():
                continue
            elif len(row.value) == width:
                yield row
            elif "".join(row.value[width:]).strip():
                cause = f"the row has {len(row.value)} cells and the header {width}; quote a cell that holds"
                yield Broken(
                    row.line, f"{cause} {self._separator!r}", (self._separator or "").join(row.value)
                )
            else:
                yield Located(row.line, (row.value + [""] * width)[:width])

    def to_arrow(self) -> tuple[pa.Table, list[Broken]]:
        """The same rows as string columns, then an integer column `#line`; and the broken rows."""
        names = [*self.header, "#line"]
        if columns := self._regular_columns():
            return pa.Table.from_arrays(columns, names), []
        schema = pa.schema([(name, pa.int64() if name == "#line" else pa.string()) for name in names])
        batches, broken, rows = [], [], self.rows()
        while chunk := list(islice(rows, 50_000)):
            broken += [row for row in chunk if isinstance(row, Broken)]
            if good := [(*row.value, row.line) for row in chunk if isinstance(row, Located)]:
                batches.append(pa.record_batch(list(zip(*good, strict=True)), schema=schema))
        return pa.Table.from_batches(batches, schema), broken

    def _regular_columns(self) -> list[pa.ChunkedArray] | None:
        import numpy as np
        import pyarrow.compute as pc

        if self._separator is None:
            return None
        try:
            text = read_text(self.file).split("\n", max(self.header_line - 1, 0))[-1]
        except DataError:
            return None  # `rows` says which ones are at fault.
        if (table := csv_columns(text, self._separator, len(self.header))) is None:
            return None
        lines = np.arange(len(table)) + max(self.header_line, 1)
        if text.count("\n", 0, -1) >= len(table):
            breaks = reduce(pc.add, (pc.count_substring(column, "\n") for column in table.columns))
            lines[1:] += breaks.to_numpy().cumsum()[:-1]
        filled = (pc.match_substring_regex(column, r"[^\s\pZ]") for column in table.columns)
        keep = reduce(pc.or_, filled)
        if self.header_line:
            keep = pc.and_(keep, reduce(pc.or_, (pc.not_equal(c, c[0]) for c in table.columns)))
        numbers = pa.Array.from_buffers(pa.int64(), len(lines), [None, pa.py_buffer(lines)])
        columns: list[pa.ChunkedArray] = table.append_column("#line", numbers).filter(keep).columns
        return columns


def read_tables(
    file: InputFile, columns: Mapping[str, Collection[str]], required: Collection[str]
) -> list[Table]:
    """The tables of a CSV, TSV or workbook: each sheet that has the `required` columns.

    `columns` gives each known column's other spellings, best first; its own name comes before them unless
    it is among them. Rows above the header are passed over.
    With nothing `required` the file has no header, and its columns are named 1, 2, and so on.
    """
    candidates: list[tuple[str | None, Rows, str | None]]
    if workbook := is_workbook(file):
        candidates = [(sheet, rows.__iter__, None) for sheet, rows in worksheets(file)]
    else:
        readers = {separator: partial(csv_rows, file, separator) for separator in SEPARATORS}
        order = sorted(readers, key=lambda separator: -_usual_width(readers[separator]))
        candidates = [(None, readers[separator], separator) for separator in order]
    tables = []
    for sheet, rows, separator in candidates:
        if found := _header(file.name, _top(rows), columns, required):
            tables.append(Table(file, sheet, found.value, found.line, rows, separator))
            if not workbook:
                break
    if not tables:
        top = [row.value for _, rows, _ in candidates[:1] for row in _top(rows)]
        seen = ", ".join(max(top[:5], key=lambda row: sum(map(bool, row)), default=[]))[:200] or "nothing"
        raise NoHeaderError(
            f"{file.name} has no header with the columns {', '.join(required)}; it has: {seen}"
        )
    return tables


def _top(rows: Rows) -> list[Row]:
    start = islice(rows(), 20 * _HEADER_ROWS)
    return list(
        islice((r for r in start if isinstance(r, Located) and "".join(r.value).strip()), _HEADER_ROWS)
    )


def _usual_width(rows: Rows) -> int:
    widths = sorted(len(row.value) for row in _top(rows))
    return widths[len(widths) // 4] if widths else 0


def _header(
    name: str, top: list[Row], columns: Mapping[str, Collection[str]], required: Collection[str]
) -> Row | None:
    if not required:
        width = max((len(row.value) for row in top), default=0)
        return Located(0, [str(number + 1) for number in range(width)]) if width else None
    for row in top:
        header = [cell.strip() or f"column {number}" for number, cell in enumerate(row.value, 1)]
        spelled, found = [spelling(cell) for cell in header], dict[str, int]()
        for column, others in columns.items():
            names = [spelling(other) for other in ([*others] if column in others else [column, *others])]
            places = (spelled.index(other) for other in names if other in spelled)
            if (place := next((p for p in places if p not in found.values()), None)) is not None:
                found[column] = place
        if all(column in found for column in required):
            # A column that lost its name to another one must not be taken for that one.
            header = [
                f"{cell} {number}" if cell in columns else cell for number, cell in enumerate(header, 1)
            ]
            for column, place in found.items():
                _refuse_rival(name, top, row, [i for i, cell in enumerate(spelled) if cell == spelled[place]])
                header[place] = column
            return Located(row.line, [f"{c} {i + 1}" if c in header[:i] else c for i, c in enumerate(header)])
    return None


def _refuse_rival(name: str, top: list[Row], header: Row, places: list[int]) -> None:
    """A column may stand twice only if both say the same."""
    below = (row.value for row in top if row.line > header.line and len(row.value) > places[-1])
    if any(len({row[place] for place in places}) > 1 for row in below):
        raise DataError(f"{name}, line {header.line}: two columns are named {header.value[places[0]]!r}")
