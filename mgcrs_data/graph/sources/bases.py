"""The knowledge bases that come with KdConv and RiSAWOZ."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import msgspec

from mgcrs_data import files
from mgcrs_data.errors import DataError
from mgcrs_data.files import Broken, InputFile, Located
from mgcrs_data.files.text import open_text
from mgcrs_data.graph.sources.claims import Claim, Claims
from mgcrs_data.graph.sources.layout import Database, Reading
from mgcrs_data.graph.sources.sheets import as_text, from_records
from mgcrs_data.graph.sources.tables import table_claims

_ENTITY_TO_TRIPLES = re.compile(r'\s*\{(?:\s*"(?:[^"\\]|\\.)*"\s*:\s*\[\s*(?:\]\s*,)?)+\[')


def is_kdconv(file: InputFile) -> bool:
    """By its shape, since the file is easily renamed."""
    with open_text(file) as stream:
        return bool(_ENTITY_TO_TRIPLES.match(stream.read(4096)))


def kdconv_claims(file: InputFile, reading: Reading) -> Claims:
    """`kb_DOMAIN.json`. Its domain is only a hint: the film base holds actors too."""
    try:
        base = msgspec.convert(files.read_json(file), dict[str, list[tuple[Any, Any, Any]]])
    except msgspec.ValidationError as error:
        raise DataError(f"{file.name} does not map entities to their triples: {error}") from error
    origin = (file.relative.name, file.name, reading.domain, reading.hint(file.name))
    triples = (triple for triples in base.values() for triple in triples)
    return Claims.from_rows(Claim(as_text(s), as_text(r), as_text(o), *origin) for s, r, o in triples)


def risawoz_claims(file: InputFile, database: Database, reading: Reading) -> Iterator[Claims]:
    """`DOMAIN_db.json`: a wide table, in which a flight is named by its number, day and class together."""
    reading = replace(reading, domain=database.domain)
    records = (_named(record, database.keys) for record in files.json_records(file))
    return table_claims(from_records(file, records, reading), reading)


def _named(record: Located[Any] | Broken, keys: list[str]) -> Located[Any] | Broken:
    if isinstance(record, Broken) or not isinstance(record.value, dict) or keys[0] not in record.value:
        return record
    fields = dict(record.value)
    name, qualifier = as_text(fields.pop(keys[0])), " ".join(as_text(fields.get(key)) for key in keys[1:])
    return Located(record.line, {"subject": f"{name}({qualifier})" if qualifier else name} | fields)
