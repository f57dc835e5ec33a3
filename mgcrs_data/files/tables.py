"""Tables with a header, whatever their file format, separator and spelling."""

import logging
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial, reduce
from itertools import batched, islice, product
from typing import Any

import msgspec
import pyarrow as pa

from mgcrs_data.errors import DataError
from mgcrs_data.files.delimited import Row, csv_columns, csv_rows, separators
from mgcrs_data.files.inputs import InputFile
from mgcrs_data.files.records import Broken, Located
from mgcrs_data.files.text import read_text
from mgcrs_data.files.workbooks import is_workbook, worksheets

TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods", ".et"})
_HEADER_ROWS = 50

logger = logging.getLogger(__name__)

Columns = Mapping[str, Collection[str]]
Header = tuple[Columns, Collection[str]]
"""The columns that a table may have, and those that it must."""


class NoHeaderError(DataError):
    """No row near the top of a file names the required columns."""


@lru_cache(maxsize=4096)
def spelling(name: str) -> str:
    """Equal for `Dialogue ID`, `dialogue_id` and `ＤＩＡＬＯＧＵＥ－ＩＤ`."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name)).casefold()


@dataclass(frozen=True)
class _Grid:
    """Rows of cells, before it is known which is the header."""

    file: InputFile
    rows: Callable[[], Iterable[Row | Broken]]
    sheet: str | None = None
    separator: str | None = None
    hidden: bool = False

    @property
    def name(self) -> str:
        return self.file.name if self.sheet is None else f"{self.file.name}, sheet {self.sheet}"

    @cached_property
    def top(self) -> list[Row]:
        start = islice(self.rows(), 20 * _HEADER_ROWS)
        filled = (row for row in start if isinstance(row, Located) and "".join(row.value).strip())
        return list(islice(filled, _HEADER_ROWS))

    @property
    def usual_width(self) -> int:
        widths = sorted(len(row.value) for row in self.top)
        return widths[len(widths) // 4] if widths else 0

    def columns_seen(self) -> str:
        fullest = max((row.value for row in self.top[:5]), key=lambda row: sum(map(bool, row)), default=[])
        return ", ".join(fullest)[:200] or "nothing"


@dataclass(frozen=True)
class Table:
    """A CSV file or one sheet. A column that `read_tables` was told of has that name in `header`."""

    grid: _Grid
    header: list[str]
    header_line: int

    @property
    def name(self) -> str:
        """For messages: the file, and the sheet if it has sheets."""
        return self.grid.name

    @property
    def sheet(self) -> str | None:
        return self.grid.sheet

    @property
    def given_header(self) -> dict[str, str]:
        """Each column's name as the file has it."""
        cells = next((row.value for row in self.grid.top if row.line == self.header_line), [])
        return dict(zip(self.header, map(str.strip, cells), strict=False))

    def rows(self) -> Iterator[Row | Broken]:
        """The rows below the header, as wide as it. Empty rows and repeats of the header are left out."""
        width, heading = len(self.header), None
        for row in self.grid.rows():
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
                separator = self.grid.separator
                yield Broken(row.line, f"{cause} {separator!r}", (separator or "").join(row.value))
            else:
                yield Located(row.line, (row.value + [""] * width)[:width])

    def to_arrow(self) -> tuple[pa.Table, list[Broken]]:
        """The same rows as string columns, then an integer column `#line`; and the broken rows."""
        names = [*self.header, "#line"]
        if columns := self._regular_columns():
            return pa.Table.from_arrays(columns, names), []
        schema = pa.schema([(name, pa.int64() if name == "#line" else pa.string()) for name in names])
        batches, broken = [], []
        for chunk in batched(self.rows(), 50_000, strict=False):
            broken += [row for row in chunk if isinstance(row, Broken)]
            if good := [(*row.value, row.line) for row in chunk if isinstance(row, Located)]:
                batches.append(pa.record_batch(list(zip(*good, strict=True)), schema=schema))
        return pa.Table.from_batches(batches, schema), broken

    def _regular_columns(self) -> list[pa.ChunkedArray] | None:
        import numpy as np
        import pyarrow.compute as pc

        if self.grid.separator is None:
            return None
        try:
            text = read_text(self.grid.file).split("\n", max(self.header_line - 1, 0))[-1]
        except DataError:
            return None  # `rows` says which ones are at fault.
        if (table := csv_columns(text, self.grid.separator, len(self.header))) is None:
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
    file: InputFile, columns: Columns, required: Collection[str], *otherwise: Header
) -> list[Table]:
    """The tables of a CSV, TSV or workbook: each sheet with the `required` columns, or another header.

    `columns` gives each known column's other spellings, best first; its own name comes before them unless
    it is among them. The sheets and the rows above a header that are passed over are named in warnings.
    """
    sheets, headers = _visible(_sheets(file)), [(columns, required), *otherwise]
    found = [_table(readings, headers) for readings in sheets]
    lack = f"has no header with the columns {', '.join(required)}; it has:"
    if not any(found):
        raise NoHeaderError(f"{file.name} {lack} {sheets[0][0].columns_seen() if sheets else 'nothing'}")
    for (grid, *_), table in zip(sheets, found, strict=True):
        if table:
            _name_rows_above(table)
        elif grid.top:
            logger.warning(f"passed over: {grid.name} {lack} {grid.columns_seen()}")
    return list(filter(None, found))


def rows_by_column(
    file: InputFile, columns: Columns, required: Collection[str]
) -> Iterator[tuple[str, dict[str, str]]]:
    """The place of each row of `read_tables`, and its trimmed cells. A broken row is an error."""
    for table in read_tables(file, columns, required):
        for row in table.rows():
            where = f"{table.name}, line {row.line}"
            if isinstance(row, Broken):
                raise DataError(f"{where}: {row.cause}")
            yield where, dict(zip(table.header, map(str.strip, row.value), strict=True))


def has_header(file: InputFile, *headers: Header) -> bool:
    """Whether `read_tables` would find a table."""
    return any(_table(readings, headers) for readings in _sheets(file))


def headless_tables(file: InputFile, width: int) -> list[Table]:
    """Tables with no header, whose columns are named 1, 2, and so on. The `width` picks the separator."""
    tables = []
    for readings in _visible(_sheets(file)):
        grid = next((grid for grid in readings if grid.usual_width == width), readings[0])
        if grid.top:
            found = width if grid.usual_width == width else max(len(row.value) for row in grid.top)
            tables.append(Table(grid, [str(number + 1) for number in range(found)], 0))
    return tables


def records_table(
    file: InputFile, records: Callable[[], Iterable[Located[Any] | Broken]], *headers: Header
) -> Table | None:
    """JSON objects as the rows of a table, if their keys make a header. What is no text stays JSON."""
    values = (record.value for record in records() if isinstance(record, Located))
    keys = list(dict.fromkeys(key for value in values if isinstance(value, dict) for key in value))

    def cell(value: object) -> str:
        if value is None or isinstance(value, str):
            return value or ""
        return msgspec.json.encode(value).decode()

    def rows() -> Iterator[Row | Broken]:
        yield Located(0, keys)
        for record in records():
            if isinstance(record, Broken):
                yield record
            elif isinstance(record.value, dict):
                yield Located(record.line, [cell(record.value.get(key)) for key in keys])
            else:
                yield Broken(record.line, "the record is not an object", cell(record.value))

    return _table([_Grid(file, rows)], headers)


def _sheets(file: InputFile) -> list[list[_Grid]]:
    """For each sheet, the ways to read it, the likeliest first."""
    if is_workbook(file):
        return [[_Grid(file, rows.__iter__, name, hidden=hidden)] for name, rows, hidden in worksheets(file)]
    grids = [_Grid(file, partial(csv_rows, file, mark), separator=mark) for mark in separators(file)]
    # A mark alone cuts its own run into more cells than the run does, so it comes after.
    marks_of_runs = {mark[0] for grid in grids if len(mark := grid.separator or "") > 1}
    return [sorted(grids, key=lambda grid: (grid.separator in marks_of_runs, -grid.usual_width))]


def _visible(sheets: list[list[_Grid]]) -> list[list[_Grid]]:
    for grid, *_ in sheets:
        if grid.hidden and grid.top:
            logger.warning("passed over: %s is hidden", grid.name)
    return [readings for readings in sheets if not readings[0].hidden]


def _table(readings: Sequence[_Grid], headers: Iterable[Header]) -> Table | None:
    for (columns, required), grid in product(headers, readings):
        if found := _header(grid.name, grid.top, columns, required):
            return Table(grid, found.value, found.line)
    return None


def _name_rows_above(table: Table) -> None:
    if above := [row for row in table.grid.top if row.line < table.header_line]:
        first = " ".join(filter(None, above[0].value))[:60]
        shown = repr(first) + f" and {len(above) - 1} more" * (len(above) > 1)
        logger.warning(f"{table.name}: passed over above the header in line {table.header_line}: {shown}")


def renamed(names: Sequence[str], columns: Columns) -> list[str]:
    """The names, with each one that best spells one of `columns` replaced by that column's own."""
    places = _places(names, columns)
    return [places.get(place, name) for place, name in enumerate(names)]


def _places(names: Sequence[str], columns: Columns) -> dict[int, str]:
    spelled, found = list(map(spelling, names)), dict[int, str]()
    for column, others in columns.items():
        spellings = map(spelling, others if column in others else [column, *others])
        places = (spelled.index(other) for other in spellings if other in spelled)
        if (place := next((place for place in places if place not in found), None)) is not None:
            found[place] = column
    return found


def _header(name: str, top: list[Row], columns: Columns, required: Collection[str]) -> Row | None:
    fullest = 0
    for row in top:
        # One known word does not make a header of a row that follows rows as full as itself: those are data.
        if 2 < (filled := sum(map(bool, row.value))) <= fullest and len(required) == 1:
            continue
        fullest = max(fullest, filled)
        header = [cell.strip() or f"column {number}" for number, cell in enumerate(row.value, 1)]
        found = _places(header, columns)
        if all(column in found.values() for column in required):
            spelled = list(map(spelling, header))
            # A column that lost its name to another one must not be taken for that one.
            header = [f"{cell} {n}" if cell in columns else cell for n, cell in enumerate(header, 1)]
            for place, column in found.items():
                _refuse_rival(name, top, row, [i for i, cell in enumerate(spelled) if cell == spelled[place]])
                header[place] = column
            return Located(row.line, [f"{c} {i + 1}" if c in header[:i] else c for i, c in enumerate(header)])
    return None


def _refuse_rival(name: str, top: list[Row], header: Row, places: list[int]) -> None:
    """A column may stand twice only if both say the same."""
    below = (row.value for row in top if row.line > header.line and len(row.value) > places[-1])
    if any(len({row[place] for place in places}) > 1 for row in below):
        raise DataError(f"{name}, line {header.line}: two columns are named {header.value[places[0]]!r}")
