"""The figures that the papers print. They are shown as they are, and never ranked."""

import tomllib

import msgspec
from msgspec import Struct

from mgcrs_data.resources import resource


class PublishedTable(Struct, frozen=True, forbid_unknown_fields=True):
    """Each row is a system's name, then its figures as printed."""

    source: str
    corpus: str
    caption: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


class Paper(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    citation: str
    note: str
    tables: tuple[PublishedTable, ...]


def papers() -> list[Paper]:
    paths = sorted(resource("published").glob("*.toml"))
    return [msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8")), Paper) for path in paths]
