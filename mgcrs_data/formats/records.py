"""What the readers of JSON-like records share."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import msgspec

from mgcrs_data.corpus.model import Dialogue, Split
from mgcrs_data.errors import DataError
from mgcrs_data.files import Broken, Located, limits
from mgcrs_data.files.text import NOT_TEXT
from mgcrs_data.formats.job import Results

T = TypeVar("T")
Record = dict[str, Any]

# The profile keys of corpora that give sentences and lists, not keys and values.
PERSONA, WATCHED = "persona", "watched"
_HAN = re.compile("[\u3400-\u9fff]")


def dialogues(
    records: Iterable[Located[Any] | Broken], to_dialogue: Callable[[Record], Dialogue], split: Split | None
) -> Results:
    """Each record as a dialogue, in `split` unless it names its own; or as `Broken`, with the cause."""
    for record in records:
        if isinstance(record, Broken):
            yield record
            continue
        try:
            dialogue = to_dialogue(checked(record.value, dict))
            if not dialogue.turns:
                raise DataError("the dialogue has no turns")
        except DataError as error:
            yield Broken(record.line, str(error), as_json(record.value))
        except (RecursionError, UnicodeError) as error:
            yield Broken(record.line, NOT_TEXT if isinstance(error, UnicodeError) else limits.TOO_DEEP)
        else:
            if split and not dialogue.split:
                dialogue = msgspec.structs.replace(dialogue, split=split)
            yield Located(record.line, dialogue)


def checked(value: object, shape: type[T]) -> T:
    """The value as `shape`, or a DataError that says where it differs."""
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise DataError(str(error)) from error


def as_json(value: object) -> str:
    return msgspec.json.encode(value, order="sorted").decode()


def without(fields: Mapping[str, Any], *keys: str) -> Record:
    return {key: value for key, value in fields.items() if key not in keys}


def extra(fields: Record, turns_key: str = "turns", turns: Sequence[Record] = ()) -> str:
    """The fields that have no column. Those of the turns, if any, form a list under the turns' own key."""
    return as_json({**fields, turns_key: turns} if any(turns) else fields)


def tidy(raw: str) -> tuple[str, str | None]:
    """A turn's `text` and `raw_text`, for sources that write as people do."""
    text = raw.strip()
    return text, None if text == raw else raw


def language_of(texts: Iterable[str]) -> str:
    return "zh" if any(map(_HAN.search, texts)) else "en"
