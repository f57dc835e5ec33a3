"""Field values, whether they come as JSON or as the text of a cell."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from mgcrs_data.corpus.model import Item, ProfileEntry, Triple
from mgcrs_data.errors import DataError
from mgcrs_data.formats.mixedfs.vocabulary import NOTHING
from mgcrs_data.formats.records import PERSONA, Record, as_json

LIST_SEPARATORS = re.compile("[|｜,，、;；\n]")
# Titles and sentences hold commas.
BARS = re.compile("[|｜\n]")
_KEY_AND_VALUE = re.compile(r"(?s)([^:：=]{1,30})[:：=](.+)")
# What pandas writes for a cell that holds a list. NumPy leaves out the commas.
_PYTHON_LIST = re.compile(r"""[\[({][\[({\s]*['"]""")
_BETWEEN_STRINGS = re.compile(r"""(?<=[^\s,\[(])(['"])\s+(['"])(?=[^\s,\])])""")


def stated(fields: Record) -> Record:
    """The fields without those that only say that there is no value, such as 无 or N/A."""
    return {
        name: value
        for name, value in fields.items()
        if name in ("speaker", "text") or not isinstance(value, str) or value.strip().lower() not in NOTHING
    }


def text(value: object, field: str) -> str:
    """A string or a number as text, and nothing as the empty string."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value)
    raise DataError(f"{field} should be text, not {as_json(value)[:40]}")


def listed(value: object, separators: re.Pattern[str] | None) -> list[Any]:
    """The elements of a JSON list, of a cell that holds one, or of a cell with separators."""
    if isinstance(value, str):
        value = value.strip()
        if value.startswith(("[", "{")):
            with suppress(msgspec.DecodeError):
                return listed(msgspec.json.decode(value), None)
        if _PYTHON_LIST.match(value):
            with suppress(ValueError, SyntaxError, TypeError, MemoryError):
                literal = ast.literal_eval(_BETWEEN_STRINGS.sub(r"\1,\2", value))
                return listed(msgspec.json.decode(as_json(literal)), None)
        return [part.strip() for part in (separators.split(value) if separators else [value]) if part.strip()]
    return value if isinstance(value, list) else [] if value is None else [value]


def attributes(value: object) -> tuple[str, ...]:
    return tuple(text(name, "an attribute") for name in listed(value, LIST_SEPARATORS))


def items(value: object) -> Iterator[Item]:
    for item in listed(value, BARS):
        fields = item if isinstance(item, dict) else {"name": item}
        id_, name = text(fields.get("id"), "an item's id"), text(fields.get("name"), "an item")
        if not (id_ or name) or fields.keys() - {"id", "name"}:
            raise DataError(f"{as_json(item)[:60]} is not an item: a name, or an object with id and name")
        yield Item(id_ or name, name or id_)


def triples(value: object) -> tuple[Triple, ...] | None:
    """None if the value is knowledge of another kind, such as a sentence."""
    elements = listed(value, None)
    if len(elements) == 3 and all(isinstance(element, str) for element in elements):
        elements = [elements]
    found = []
    for element in elements:
        if isinstance(element, dict) and element.keys() == set(Triple.__struct_fields__):
            element = [element[part] for part in Triple.__struct_fields__]
        if not isinstance(element, list) or len(element) != 3:
            return None
        found.append(Triple(*(text(part, "a part of a triple") for part in element)))
    return tuple(found)


def profile(value: object) -> Iterator[ProfileEntry]:
    """From `{key: value or values}`, from `{"key", "value"}` objects, or from `key: value` and sentences."""
    for entry in listed(value, BARS):
        match entry:
            case {"key": key, "value": values, **rest} if not rest:
                pairs = [(key, values)]
            case dict():
                pairs = sorted(entry.items())
            case [key, values]:
                pairs = [(key, values)]
            case str() if pair := _KEY_AND_VALUE.fullmatch(entry):
                pairs = [(pair[1].strip(), pair[2].strip())]
            case _:
                pairs = [(PERSONA, entry)]
        for key, values in pairs:
            for one in values if isinstance(values, list) else [values]:
                if one is not None:
                    written = one if isinstance(one, str) else as_json(one)
                    yield ProfileEntry(text(key, "a profile key"), written)
