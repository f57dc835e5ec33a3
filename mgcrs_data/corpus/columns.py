"""Between records and Arrow columns, a column at a time, guided by the records' own type annotations."""

from array import array
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json
from msgspec import inspect

from mgcrs_data.corpus.model import Dialogue

Path = tuple[str | int, ...]


def _unwrap(shape: inspect.Type) -> tuple[inspect.Type, bool]:
    """The type without its `| None`, and whether it had one."""
    if isinstance(shape, inspect.UnionType):
        return next(part for part in shape.types if not isinstance(part, inspect.NoneType)), True
    return shape, False


def _arrow_type(shape: inspect.Type) -> pa.DataType:
    match _unwrap(shape)[0]:
        case inspect.StructType(fields=fields):
            return pa.struct([(field.name, _arrow_type(field.type)) for field in fields])
        case inspect.VarTupleType(item_type=item):
            return pa.list_(pa.field("element", _arrow_type(item)))
        case inspect.StrType() | inspect.LiteralType():
            return pa.string()
        case other:
            raise TypeError(f"no Arrow type for {other}")


def arrow_schema(record: type[msgspec.Struct]) -> pa.Schema:
    """The schema of a table with one `record` a row."""
    return pa.schema(_arrow_type(inspect.type_info(record)))


SCHEMA = arrow_schema(Dialogue)
_DIALOGUE = inspect.type_info(Dialogue)
# Arrow's JSON parser refuses a line of a million bytes, whatever the block size.
_PARSER_BYTES = 900_000


def lines_to_batch(lines: Sequence[bytes]) -> pa.RecordBatch:
    """One row per dialogue in JSON. Arrow's own parser is twice as fast as building from Python's objects."""
    if max(map(len, lines)) > _PARSER_BYTES:
        return pa.RecordBatch.from_pylist(list(map(msgspec.json.decode, lines)), SCHEMA)
    text = b"\n".join(lines)
    table = pyarrow.json.read_json(
        pa.BufferReader(text),
        pyarrow.json.ReadOptions(use_threads=False, block_size=len(text) + 1),
        pyarrow.json.ParseOptions(explicit_schema=SCHEMA),
    )
    return table.combine_chunks().to_batches()[0]


def string_array(strings: Sequence[str]) -> pa.StringArray:
    """As `pa.array`, which takes longer to import pandas than most commands take to run."""
    encoded = [string.encode() for string in strings]
    offsets = array("i", accumulate(map(len, encoded), initial=0))
    return pa.StringArray.from_buffers(len(encoded), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded)))


def to_dialogues(batch: pa.RecordBatch) -> list[Dialogue]:
    """The rows of a batch that has no `violations`."""
    return _decode(batch.to_struct_array(), _DIALOGUE)


def _decode(column: pa.Array, shape: inspect.Type) -> list[Any]:
    match shape:
        case inspect.StructType(cls=record, fields=fields):
            values = [_decode(column.field(field.name), field.type) for field in fields]
            if record.__match_args__:
                return list(map(record, *values, strict=True))
            names = record.__struct_fields__
            return [record(**dict(zip(names, row, strict=True))) for row in zip(*values, strict=True)]
        case inspect.VarTupleType(item_type=item):
            elements = tuple(_decode(column.values, item))
            return [elements[start:end] for start, end in pairwise(column.offsets.to_pylist())]
        case _:
            strings: list[Any] = column.to_pylist()
            return strings


def violations(batch: pa.RecordBatch) -> Iterator[tuple[Path, str]]:
    """What Arrow's types let through and the records' do not: nulls and unknown labels.

    Each comes with its path from the row down, such as `(3, "turns", 0, "speaker")`.
    """
    return _violations(batch.to_struct_array(), _DIALOGUE)


def _violations(column: pa.Array, shape: inspect.Type) -> Iterator[tuple[Path, str]]:
    shape, optional = _unwrap(shape)
    if column.null_count and not optional:
        for index in pc.indices_nonzero(column.is_null()).to_pylist():
            yield (index,), "is null"
    match shape:
        case inspect.StructType(fields=fields):
            for field in fields:
                found = list(_violations(column.field(field.name), field.type))
                yield from (((i, field.name, *rest), why) for (i, *rest), why in found if column[i].is_valid)
        case inspect.VarTupleType(item_type=item):
            found = list(_violations(column.flatten(), item))
            places = element_places(column, [int(path[0]) for path, _ in found])
            for place, (path, why) in zip(places, found, strict=True):
                yield (*place, *path[1:]), why
        case inspect.LiteralType(values=allowed):
            if unknown := set(column.unique().to_pylist()) - {*allowed, None}:
                why = f"not one of {', '.join(map(str, allowed))}"
                values = enumerate(column.to_pylist())
                yield from (((i,), f"is {value!r}, {why}") for i, value in values if value in unknown)


def element_places(lists: pa.ListArray, indices: Sequence[int]) -> list[tuple[int, int]]:
    """For indices into `lists.flatten()`: which list each is in, and its position there."""
    if not indices:
        return []
    offsets = lists.offsets.to_numpy()
    offsets = offsets - offsets[0]
    rows = offsets.searchsorted(indices, side="right") - 1
    return list(zip(rows.tolist(), (indices - offsets[rows]).tolist(), strict=True))


def flatten(lists: pa.ListArray, *names: str) -> pa.Array:
    """Every value under a path of fields: `flatten(batch["turns"], "acts", "type")` is each act's type."""
    column = lists.flatten()
    for name in names:
        column = column.field(name)
        if pa.types.is_list(column.type):
            column = column.flatten()
    return column
