"""CSV, workbooks, JSON records and Parquet, all as one kind of table of text."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mgcrs_data import files
from mgcrs_data.errors import DataError
from mgcrs_data.files import Broken, InputFile, Located
from mgcrs_data.files.json_files import looks_like_json
from mgcrs_data.files.tables import headless_tables, renamed
from mgcrs_data.graph.codes import Coded, Ints, strings
from mgcrs_data.graph.sources.layout import Reading, layout

LONG = ("subject", "relation", "object")
LIST_BREAK = "\x1e"
"""Ends each element of a cell that is a list in its file."""
_MAIN_KEYS = ("value", "average", "avg", "score", "text", "label", "值")
log = logging.getLogger(__name__)


@dataclass
class Sheet:
    """Columns with a role, such as `subject`, have it as their name."""

    file: InputFile
    name: str
    columns: list[tuple[str, Coded]]
    lines: Ints
    broken: list[Broken] = field(default_factory=list)
    subject_header: str = ""
    """The column of subjects as the file names it, such as 片名."""


def from_tables(file: InputFile, reading: Reading) -> Iterator[Sheet]:
    """A text file, or each sheet of a workbook. `reading.columns` is for a file with no header."""
    if not file.separator and looks_like_json(file):
        yield from_records(file, files.json_records(file), reading)
        return
    for table in _headed(file, reading) or _headless(file, reading):
        rows, broken = table.to_arrow()
        subject_header = table.given_header.get("subject", "")
        *columns, lines = rows.columns
        del rows
        header = table.header if table.header_line else _with_roles(reading.columns, reading)
        # Each column's text is freed as soon as it is coded.
        coded = [(name, Coded.of(columns.pop(0))) for name in header]
        yield Sheet(file, table.name, coded, lines.to_numpy().astype(np.int32), broken, subject_header)


def _headed(file: InputFile, reading: Reading) -> list[files.Table]:
    # A first row of data may well hold a word such as 电影, so named columns are trusted over it.
    guesses = [] if reading.columns else [_roles(reading)]
    try:
        wide = ((roles, LONG[:1]) for roles in (layout().columns, *guesses))
        tables = files.read_tables(file, layout().long_columns, LONG, *wide)
    except files.NoHeaderError:
        return []
    return [] if all(_is_a_triple(table.header, reading) for table in tables) else tables


def _is_a_triple(header: Sequence[str], reading: Reading) -> bool:
    """Whether what passed for a header is a row of the named columns, such as `远山, 片名, Far Hills`."""
    roles = dict(zip(header, _with_roles(reading.columns, reading), strict=False))
    fits = len(header) == len(reading.columns) and not set(LONG) <= set(header)
    return fits and roles["subject"] in LONG[1:]


def _headless(file: InputFile, reading: Reading) -> list[files.Table]:
    if not reading.columns:
        raise files.NoHeaderError(
            f"{file.name} has no header that names a column of subjects (subject, name, title, 名称, …). "
            "If it has no header at all, name its columns in order: --columns=-,id,subject,标签"
        )
    tables = headless_tables(file, width := len(reading.columns))
    for table in tables:
        if len(table.header) != width:
            raise DataError(f"{table.name} has {len(table.header)} columns, and --columns names {width}")
    return tables


def from_records(file: InputFile, records: Iterable[Located[Any] | Broken], reading: Reading) -> Sheet:
    """JSON objects, a key a column; or arrays of subject, relation and object."""
    rows, lines, broken = [], [], []
    for record in records:
        if isinstance(record, Broken):
            broken.append(record)
        elif isinstance(record.value, dict) or (isinstance(record.value, list) and len(record.value) == 3):
            value = record.value
            rows.append(value if isinstance(value, dict) else dict(zip(LONG, value, strict=True)))
            lines.append(record.line)
        else:
            broken.append(Broken(record.line, "it is neither an object nor a triple", as_text(record.value)))
    keys = list(dict.fromkeys(key for row in rows for key in row))
    if not keys and broken:
        raise DataError(f"{file.name}, line {broken[0].line}: {broken[0].cause}")
    if rows and any(isinstance(rows[0].get(key), list) for key in layout().dialogue_keys):
        raise files.NoHeaderError(f"{file.name} holds raw dialogues; run `mgcrs convert` on it first")
    header = _with_roles(keys, reading)
    # RiSAWOZ's ontology.json has keys that are names of domains, but what they hold is no name.
    if "subject" not in header or isinstance(rows[0].get(keys[header.index("subject")]), dict):
        raise _no_subjects(file, keys)
    columns: list[tuple[str, Coded]] = []
    for name, key in zip(header, keys, strict=True):
        columns += _flattened(file, name, [row.get(key) for row in rows], reading)
    return Sheet(file, file.name, columns, np.array(lines, np.int32), broken, keys[header.index("subject")])


def from_arrow(file: InputFile, table: pa.Table, reading: Reading) -> Sheet:
    """A Parquet table. Its rows count as lines."""
    header = _with_roles(table.column_names, reading)
    if "subject" not in header:
        raise _no_subjects(file, header)
    columns: list[tuple[str, Coded]] = []
    for name, column in zip(header, table.columns, strict=True):
        if pa.types.is_nested(column.type) and column.type != pa.list_(pa.string()):
            columns += _flattened(file, name, column.to_pylist(), reading)
        else:
            columns.append((name, Coded.of(_text(column))))
    lines = np.arange(1, len(table) + 1, dtype=np.int32)
    return Sheet(file, file.name, columns, lines, [], table.column_names[header.index("subject")])


def _flattened(file: InputFile, name: str, cells: list[Any], reading: Reading) -> Iterator[tuple[str, Coded]]:
    """A column, or those that its objects make. `{"name": …, "href": …}` stands for its name."""
    keys = list(dict.fromkeys(key for cell in cells for inner in _objects(cell) for key in inner))
    if not keys:
        yield name, Coded.of(strings(list(map(as_text, cells))))
        return
    spelled = {files.spelling(key): key for key in keys}
    names = map(files.spelling, (*layout().columns["subject"], *_MAIN_KEYS))
    if main := next((spelled[key] for key in names if key in spelled), None):
        if others := [key for key in keys if key != main]:
            log.warning(f"{file.name}: {name} is read as its {main}, without its {', '.join(others)[:100]}")
        yield from _flattened(file, name, [_inner(cell, main) for cell in cells], reading)
        return
    for key in keys:
        inner = key if reading.ontology.relation(key) else f"{name}.{key}"
        yield from _flattened(file, inner, [_inner(cell, key, plain=False) for cell in cells], reading)
    yield from _flattened(file, name, [_inner(cell, None) for cell in cells], reading)


def _objects(cell: object) -> list[dict[str, Any]]:
    if isinstance(cell, list):
        return [inner for element in cell for inner in _objects(element)]
    return [cell] if isinstance(cell, dict) else []


def _inner(cell: object, key: str | None, plain: bool = True) -> object:
    """Each object replaced by its value for `key`. Without `plain`, what is no object is left out."""
    if isinstance(cell, list):
        return [_inner(element, key, plain) for element in cell]
    return cell.get(key) if isinstance(cell, dict) else cell if plain else None


def as_text(value: object) -> str:
    match value:
        case str():
            return value
        case None | dict() if not value:
            return ""
        case float() if value.is_integer():
            return f"{value:.0f}"
        case list():
            return LIST_BREAK.join([*map(as_text, value), ""])
    return msgspec.json.encode(value).decode().strip('"')


def _text(column: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    if pa.types.is_timestamp(column.type):
        column = pc.replace_substring_regex(column.cast(pa.string()), r" 00:00:00(\.0+)?$", "")
    elif pa.types.is_list(column.type):
        column = pc.binary_join_element_wise(pc.binary_join(column, LIST_BREAK), "", LIST_BREAK)
    return pc.fill_null(column.cast(pa.string()), "")


def _roles(reading: Reading) -> dict[str, list[str]]:
    """Each role's spellings. A column of subjects is often named after their domain."""
    domains = [name for domain in reading.ontology.domains for name in domain.spellings]
    unclaimed = [name for name in domains if reading.ontology.relation(name) is None]
    return layout().columns | {"subject": layout().columns["subject"] + unclaimed}


def _with_roles(names: Sequence[str], reading: Reading) -> list[str]:
    long = renamed(names, layout().long_columns)
    return long if set(LONG) <= set(long) else renamed(names, _roles(reading))


def _no_subjects(file: InputFile, names: Sequence[str]) -> DataError:
    only = ", ".join(names)[:200]
    return files.NoHeaderError(
        f"{file.name} has no field of subjects (subject, name, title, 名称, …), only: {only}"
    )
