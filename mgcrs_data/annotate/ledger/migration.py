"""Rounds of format 1, as they are read today. A file changes only when its round is next saved."""

from itertools import chain

from msgspec.structs import replace

from mgcrs_data.annotate.ledger_schema import Item, Round, Subject

# Format 2 has this many keys for attributes. Labels are read against the list, so it never changes here.
_BOXES = 15


def from_format_1(round: Round) -> Round:
    """A tie belongs to the last person who was given it, and an act's relations become one list."""
    items = [i.given_to(i.assignees[-1:]) for i in round.items] if round.adjudication else round.items
    if round.form == "acts":
        keys = {subject: item.key for item in items for subject in item.subjects}
        items = [replace(i, attributes=_attributes(i), follows=_follows(i, keys)) for i in items]
    return replace(round, format_version=2, items=items)


def _attributes(item: Item) -> tuple[str, ...]:
    return tuple(dict.fromkeys(chain(item.suggested_attributes, *item.candidates.values())))[:_BOXES]


def _follows(item: Item, keys: dict[Subject, str]) -> str:
    before = (replace(subject, turn=subject.turn - 1) for subject in item.subjects if subject.turn)
    return next((keys[subject] for subject in before if subject in keys), "")
