"""A sheet with one utterance a row, which `convert mixedfs` reads back."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from mgcrs_data.corpus import Corpus, Dialogue, ProfileEntry, Turn
from mgcrs_data.errors import DataError
from mgcrs_data.files import write_csv, write_xlsx
from mgcrs_data.formats.mixedfs import values
from mgcrs_data.output import Kind, atomic_write

_KIND = "an exported sheet"
# Each column with its width, in characters.
_COLUMNS = {
    "dialogue_id": 24,
    "turn": 6,
    "speaker": 9,
    "text": 70,
    "type": 16,
    "topic": 20,
    "attributes": 20,
    "goal": 16,
    "provenance": 12,
    "more_acts": 12,
    "items": 16,
    "knowledge": 16,
    "profile_updates": 16,
    "corpus": 10,
    "language": 10,
    "split": 7,
    "user_id": 8,
    "situation": 16,
    "profile": 16,
    "bot_profile": 16,
}


def write_as_csv(corpus: Corpus, path: Path) -> None:
    with atomic_write(path, Kind.table(_KIND, list(_COLUMNS)), sources=corpus.sources) as file:
        write_csv(file, list(_COLUMNS), _rows(corpus), "\t" if path.suffix.lower() == ".tsv" else ",")


def write_as_xlsx(corpus: Corpus, path: Path) -> None:
    with atomic_write(path, Kind.table(_KIND, list(_COLUMNS), workbook=True), sources=corpus.sources) as file:
        write_xlsx(file, list(_COLUMNS), _rows(corpus), list(_COLUMNS.values()))


def _rows(corpus: Corpus) -> Iterator[list[str]]:
    ids = set()
    for dialogue in corpus:
        if dialogue.id in ids:
            raise DataError(f"two dialogues have the id {dialogue.id}, and a sheet would merge them")
        ids.add(dialogue.id)
        shared, first = [dialogue.corpus, dialogue.language, dialogue.split or ""], _first_row_cells(dialogue)
        for number, turn in enumerate(dialogue.turns):
            yield [dialogue.id, str(number), *_turn_cells(turn), *shared, *first]
            first = [""] * len(first)


def _first_row_cells(dialogue: Dialogue) -> list[str]:
    profiles = _profile(dialogue.profile), _profile(dialogue.bot_profile)
    return [dialogue.user_id or "", dialogue.situation or "", *profiles]


def _turn_cells(turn: Turn) -> list[str]:
    main = [""] * 5
    for act in turn.acts[:1]:
        attributes = _list(act.attributes, values.LIST_SEPARATORS)
        main = [act.type, act.topic or "", attributes, act.goal or "", act.provenance]
    named = all(item.id == item.name for item in turn.items)
    return [
        turn.speaker,
        turn.text,
        *main,
        _json(turn.acts[1:]),
        _list([item.name for item in turn.items], values.BARS) if named else _json(turn.items),
        _json([(triple.subject, triple.relation, triple.object) for triple in turn.knowledge]),
        _profile(turn.profile_updates),
    ]


def _profile(entries: Sequence[ProfileEntry]) -> str:
    return _json([(entry.key, entry.value) for entry in entries])


def _list(names: Sequence[str], separators: re.Pattern[str]) -> str:
    """`a|b`, or JSON if that would not read back the same."""
    plain = "|".join(names)
    return plain if not names or values.listed(plain, separators) == list(names) else _json(names)


def _json(elements: Sequence[object]) -> str:
    return msgspec.json.encode(elements).decode() if elements else ""
