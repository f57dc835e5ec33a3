"""CSV, workbooks, JSON records and Parquet, all as one kind of table of text."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mgcrs_data import files
from mgcrs_data.errors import DataError
from mgcrs_data.files import Broken, InputFile, Located
from mgcrs_data.graph.codes import Coded, Ints, strings
from mgcrs_data.graph.sources.layout import Reading, layout

LONG = ("subject", "relation", "object")
LIST_BREAK = "\x1e"
"""Ends each element of a cell that is a list in its file."""


@dataclass
class Sheet:
    """Columns with a role, such as `subject`, have it as their name."""

    file: InputFile
    name: str
    columns: list[tuple[str, Coded]]
    lines: Ints
    broken: list[Broken] = field(default_factory=list)


def from_tables(file: InputFile, reading: Reading) -> Iterator[Sheet]:
    """A CSV or TSV file, or each sheet of a workbook. `reading.columns` is for a file with no header."""
    for table in _headed(file, reading) or _headless(file, reading):
        rows, broken = table.to_arrow()
        *columns, lines = rows.columns
        del rows
        header = table.header if table.header_line else _with_roles(reading.columns, reading)
        # Each column's text is freed as soon as it is coded.
        coded = [(name, Coded.of(columns.pop(0))) for name in header]
        yield Sheet(file, table.name, coded, lines.to_numpy().astype(np.int32), broken)


def _headed(file: InputFile, reading: Reading) -> list[files.Table]:
    tables: dict[str, files.Table] = {}
    attempts = [(layout().columns, LONG), (layout().columns, LONG[:1])]
    # A first row of data may well hold a word such as 电影, so named columns are trusted over it.
    for roles, required in attempts if reading.columns else [*attempts, (_roles(reading), LONG[:1])]:
        with suppress(files.NoHeaderError):
            tables = {table.name: table for table in files.read_tables(file, roles, required)} | tables
        if file.name in tables:
            break
    return list(tables.values())


def _headless(file: InputFile, reading: Reading) -> list[files.Table]:
    if not reading.columns:
        raise files.NoHeaderError(
            f"{file.name} has no header that names a column of subjects (subject, name, title, 名称, …). "
            "If it has no header at all, name its columns in order: --columns=-,id,subject,标签"
        )
    tables = files.read_tables(file, {}, ())
    for table in tables:
        if len(table.header) != len(reading.columns):
            raise DataError(
                f"{table.name} has {len(table.header)} columns, and --columns names {len(reading.columns)}"
            )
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
    columns = [Coded.of(strings([as_text(row.get(key)) for row in rows])) for key in keys]
    return Sheet(file, file.name, list(zip(header, columns, strict=True)), np.array(lines, np.int32), broken)


def from_arrow(file: InputFile, table: pa.Table, reading: Reading) -> Sheet:
    """A Parquet table. Its rows count as lines."""
    header = _with_roles(table.column_names, reading)
    if "subject" not in header:
        raise _no_subjects(file, header)
    columns = [(name, Coded.of(_text(column))) for name, column in zip(header, table.columns, strict=True)]
    return Sheet(file, file.name, columns, np.arange(1, len(table) + 1, dtype=np.int32))


def as_text(value: object) -> str:
    match value:
        case str():
            return value
        case None:
            return ""
        case float() if value.is_integer():
            return f"{value:.0f}"
        case list():
            return LIST_BREAK.join([*map(as_text, value), ""])
    return msgspec.json.encode(value).decode().strip('"')


def _text(column: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    if pa.types.is_timestamp(column.type):
        column = pc.replace_substring_regex(column.cast(pa.string()), r" 00:00:00(\.0+)?$", "")
    elif pa.types.is_list(column.type) and column.type.value_type == pa.string():
        column = pc.binary_join_element_wise(pc.binary_join(column, LIST_BREAK), "", LIST_BREAK)
    elif pa.types.is_nested(column.type):
        return strings([as_text(value) for value in column.to_pylist()])
    return pc.fill_null(column.cast(pa.string()), "")


def _roles(reading: Reading) -> dict[str, list[str]]:
    """Each role's spellings. A column of subjects is often named after their domain."""
    domains = [name for domain in reading.ontology.domains for name in domain.spellings]
    unclaimed = [name for name in domains if reading.ontology.relation(name) is None]
    return layout().columns | {"subject": layout().columns["subject"] + unclaimed}


def _with_roles(names: Sequence[str], reading: Reading) -> list[str]:
    header, spelled = list(names), [files.spelling(name) for name in names]
    for role, others in _roles(reading).items():
        if found := [name for name in map(files.spelling, (role, *others)) if name in spelled]:
            header[spelled.index(found[0])] = role
    return header


def _no_subjects(file: InputFile, names: Sequence[str]) -> DataError:
    return files.NoHeaderError(
        f"{file.name} has no field of subjects (subject, name, title, 名称, …), only: "
        f"{', '.join(names)[:200]}"
    )
