"""Chats in OpenAI's form, with `role` and `content`, and in ShareGPT's, with `from` and `value`."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from mgcrs_data.corpus.identity import content_id
from mgcrs_data.corpus.model import Dialogue, Speaker, Turn
from mgcrs_data.errors import DataError
from mgcrs_data.files import Broken, InputFile, Located
from mgcrs_data.formats.job import Job, Results, split_named, split_of
from mgcrs_data.formats.labels import LABELS, language_of
from mgcrs_data.formats.records import Record, checked, dialogues, extra, tidy, unwrapped_records, without

_LABELS = LABELS["messages"]
ROLES: dict[str, str] = {name: role for role, names in _LABELS["roles"].items() for name in names}
_SPEAKERS: dict[str, Speaker] = {"user": "user", "bot": "bot"}
# Messages with such a field are the rows of several chats, which `mixedfs` reads.
_CHAT_ID = re.compile(r"(?i)(conv|dialog|chat|session|thread).*id")


def read(file: InputFile, job: Job) -> Results:
    chats = _chats(unwrapped_records(file, job))
    return dialogues(chats, lambda record: _to_dialogue(record, job), split_of(file))


def _to_dialogue(record: Record, job: Job) -> Dialogue:
    if not (key := _key(record, "lists")):
        raise DataError(f"the record has none of the fields {', '.join(_LABELS['lists'])}")
    id_key = _key(record, "ids")
    id_ = _text(record.get(id_key))[0].strip() or job.numbered(content_id("messages", record))
    prompts, turns, rest = [_text(record.get("system"))[0]], list[Turn](), list[Record]()
    oddities: set[str] = set()
    for fields in checked(record[key], list[Record]):
        role, text, left = _message(fields)
        if role in _SPEAKERS and (oddity := _oddity(text, left)):
            oddities.add(oddity)
        # A later instruction was unknown to the earlier turns, so it must not be shown with them.
        if role == "system" and not turns:
            prompts.append(text)
        elif role in _SPEAKERS and text.strip():
            turns.append(Turn(_SPEAKERS[role], *tidy(text)))
        else:
            left = fields
        rest.append(left)
    for oddity in sorted(oddities):
        job.odd(oddity, id_)
    return Dialogue(
        id=id_,
        corpus="messages",
        language=_text(record.get("language"))[0] or language_of(turn.text for turn in turns),
        split=split_named(str(record.get("split", ""))),
        situation="\n\n".join(filter(None, map(str.strip, prompts))) or None,
        turns=tuple(turns),
        extra=extra(without(record, key, id_key, "system", "language"), key, rest),
    )


def _chats(records: Iterable[Located[Any] | Broken]) -> Iterator[Located[Any] | Broken]:
    """A bare list of messages is a chat too, and so is a file that is such a list."""
    for are_messages, group in groupby(records, _is_message):
        if are_messages:
            messages = [record for record in group if isinstance(record, Located)]
            yield Located(messages[0].line, {"messages": [message.value for message in messages]})
            continue
        for record in group:
            if isinstance(record, Located) and isinstance(record.value, list):
                record = Located(record.line, {"messages": record.value})
            yield record


def _is_message(record: Located[Any] | Broken) -> bool:
    fields = record.value if isinstance(record, Located) and isinstance(record.value, dict) else {}
    return bool(_key(fields, "role_keys")) and not (_key(fields, "lists") or any(map(_CHAT_ID.match, fields)))


def _key(fields: Record, spellings: str) -> str:
    """The first of the spellings that the fields have, if any."""
    return next(filter(fields.__contains__, _LABELS[spellings]), "")


def _message(fields: Record) -> tuple[str, str, Record]:
    """A message's role, its text, and what the text leaves of it."""
    role_key, text_key = _key(fields, "role_keys"), _key(fields, "text_keys")
    if not role_key and "type" in fields and not text_key:
        # The Responses API lists calls, their results and reasoning among the messages, without a role.
        return "tool", "", fields
    if not role_key:
        raise DataError(f"a message has no role; its fields are {', '.join(fields)[:100] or 'none'}")
    if not (role := ROLES.get(str(fields[role_key]).strip().lower())):
        raise DataError(
            f"{str(fields[role_key])[:40]!r} is not a role; `convert mixedfs` takes other names with --label"
        )
    if role in _SPEAKERS and not (text_key or _key(fields, "call_keys")):
        raise DataError(f"a message has no content; its fields are {', '.join(fields)[:100]}")
    text, others = _text(fields.get(text_key) or fields.get("refusal"))
    return role, text, without(fields, role_key, text_key) | ({text_key: others} if others else {})


def _text(content: object) -> tuple[str, list[Record]]:
    """The text of a message's content, and its parts that are no text."""
    if not isinstance(content, list | dict):
        return "" if content is None else str(content), []
    texts, others = [], []
    for part in checked(content if isinstance(content, list) else [content], list[str | Record]):
        if isinstance(part, str):
            texts.append(part)
        elif isinstance(text := part.get(_LABELS["text_parts"].get(str(part.get("type", "text")))), str):
            texts.append(text)
        else:
            others.append(part)
    return "\n".join(texts), others


def _oddity(text: str, left: Record) -> str | None:
    """What a speaker's message has that a turn cannot show, tools and reasoning aside."""
    if not left:
        return None if text.strip() else "an empty message, which is no turn"
    parts = left.get(_key(left, "text_keys"), ())
    if any(str(part.get("type")) not in _LABELS["silent_parts"] for part in parts):
        return "images, sound or files, which are kept in extra alone"
    return None
