"""The names of fields, speakers and types, in the spellings that people use."""

import tomllib
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import cast

from mgcrs_data.corpus.model import TYPES, DialogueType, Speaker
from mgcrs_data.errors import UsageError
from mgcrs_data.files import spelling
from mgcrs_data.files.tables import Columns
from mgcrs_data.formats.records import Record

Names = dict[str, list[str]]
_SPELLINGS: dict[str, Names] = tomllib.loads(Path(__file__).with_name("spellings.toml").read_text("utf-8"))
GUESSES = _SPELLINGS["guesses"]
NOTHING, MEDIA = frozenset(_SPELLINGS["words"]["nothing"]), frozenset(_SPELLINGS["words"]["media"])


@lru_cache(maxsize=4096)
def _spelled(name: str) -> str:
    """A person's name may be all emoji."""
    return spelling(name) or name.strip()


class Vocabulary:
    """`fields` maps our field names to a source's; `labels` maps its speakers and types to ours."""

    def __init__(self, fields: Mapping[str, str], labels: Mapping[str, str]) -> None:
        self._fields = {"id" if ours == "dialogue_id" else ours: theirs for ours, theirs in fields.items()}
        known = [*_SPELLINGS["dialogue"], *_SPELLINGS["turn"], "turn", "user", "bot"]
        if unknown := [name for name in self._fields if name not in known]:
            raise UsageError(
                f"{unknown[0]!r} is not a field; in FIELD=NAME, FIELD is one of {', '.join(known)}"
            )
        self._speakers, self._types = _meanings(_SPELLINGS["speakers"]), _meanings(_SPELLINGS["types"])
        for theirs, ours in labels.items():
            table = self._speakers if spelling(ours) in self._speakers else self._types
            if spelling(ours) not in table:
                raise UsageError(
                    f"{ours!r} is not a label; in NAME=LABEL, LABEL is user, bot, {', '.join(TYPES)}"
                )
            table[_spelled(theirs)] = table[spelling(ours)]
        self._labelled = set(map(_spelled, labels))
        self.dialogue_fields, self.turn_fields = self._names("dialogue"), self._names("turn")
        sheet = self._names("sheet")
        self.columns = self.turn_fields | self.dialogue_fields | {"turn": sheet["turn"]}
        del self.columns["turns"]
        # A column called "id" may well number the rows, so it is the last resort.
        own = [name for name in self.dialogue_fields["id"] if name != "id" or "id" in self._fields]
        self.columns = {"dialogue_id": own + sheet["dialogue_id"]} | self.columns
        del self.columns["id"]
        self.exchange_columns = {"user": sheet["user"], "bot": sheet["bot"]} | self.columns
        self._renamings: dict[tuple[int, tuple[str, ...]], dict[str, str]] = {}

    def _names(self, level: str) -> Names:
        """Each field's spellings, best first. A name that the user gave to one field is no other's."""
        taken, names = set(map(spelling, self._fields.values())), {}
        for field, others in _SPELLINGS[level].items():
            given = [self._fields[field]] if field in self._fields else []
            usual = others if field in others else [field, *others]
            names[field] = given + [name for name in usual if spelling(name) not in taken]
        return names

    def speaker(self, name: str) -> Speaker | None:
        return cast("Speaker | None", self._speakers.get(_spelled(name)))

    def is_labelled(self, name: str) -> bool:
        """Whether the user said what this name means."""
        return _spelled(name) in self._labelled

    def is_system(self, name: str) -> bool:
        return _spelled(name) in _SPELLINGS["words"]["system"] and not self.is_labelled(name)

    def type(self, name: str) -> DialogueType | None:
        return cast("DialogueType | None", self._types.get(_spelled(name)))

    def sort(self, record: Record, names: Columns) -> tuple[Record, Record]:
        """The fields of a JSON object that are among `names`, under our names; and the others."""
        shape = id(names), tuple(record)
        if (ours := self._renamings.get(shape)) is None:
            keys, ours = {_spelled(key): key for key in reversed(record)}, {}
            for field, spellings in names.items():
                found = (keys[name] for name in map(_spelled, spellings) if name in keys)
                if (key := next(found, None)) is not None:
                    ours[key] = field
            self._renamings[shape] = ours
        rest = {key: value for key, value in record.items() if key not in ours}
        return {field: record[key] for key, field in ours.items()}, rest


def _meanings(table: Names) -> dict[str, str]:
    return {spelling(name): meaning for meaning, names in table.items() for name in (meaning, *names)}
