"""What the readers of JSON-like records share."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import msgspec

from mgcrs_data.corpus.model import Dialogue, Split
from mgcrs_data.errors import DataError
from mgcrs_data.files import Broken, InputFile, Located, json_records, limits, read_json
from mgcrs_data.files.text import NOT_TEXT
from mgcrs_data.formats.job import Job, Results, split_named

Record = dict[str, Any]

# How many records show a file's format.
FIRST_RECORDS = 20
# The profile keys of corpora that give sentences and lists, not keys and values.
PERSONA, WATCHED = "persona", "watched"
_TURN_LISTS = frozenset(
    {"turns", "messages", "conversation", "conversations", "dialogue", "dialog", "utterances", "对话"}
)
_RECORD_LISTS = {"data", "records", "rows"}


def unwrapped_records(
    file: InputFile, job: Job, python_literals: bool = False
) -> Iterator[Located[Any] | Broken]:
    """As `json_records`, but a file that is one object around its dialogues gives those.

    That is `{"data": […]}`, `{"train": […], "test": […]}` or `{"an id": {…}, …}`.
    """
    wrapper = _sole_object(file)
    inner = {key: records for key, value in wrapper.items() if (records := _records_under(key, value))}
    has_turns = any(isinstance(wrapper[key], list) for key in (wrapper.keys() - inner) & _TURN_LISTS)
    if not inner or has_turns:
        return json_records(file, python_literals)
    if others := [key for key, value in wrapper.items() if value and key not in inner]:
        job.passed_over[f"the fields {', '.join(others)[:200]} of {file.name}"] = None
    return (Located(1, record) for records in inner.values() for record in records)


def _sole_object(file: InputFile) -> Record:
    """The file's one object, even past the limit of a record. `json_records` will name any fault."""
    with suppress(DataError):
        try:
            first = list(islice(json_records(file), 2))
        except DataError:
            first = []
        match first:
            case [Located(value=dict(sole))]:
                return sole
            case [] | [Broken(cause=limits.TOO_LONG)] if isinstance(whole := read_json(file), dict):
                return whole
    return {}


def _records_under(key: str, value: object) -> list[Any]:
    if isinstance(value, dict):
        return [{"id": key} | value] if _holds_turns(value) else []
    if not isinstance(value, list) or not (key.lower() in _RECORD_LISTS or any(map(_holds_turns, value))):
        return []
    split = split_named(key)
    return [{"split": split} | one if split and isinstance(one, dict) else one for one in value]


def _holds_turns(value: object) -> bool:
    return isinstance(value, dict) and any(isinstance(value.get(key), list) for key in _TURN_LISTS)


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


def checked[T](value: object, shape: type[T]) -> T:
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
