"""The records of a corpus. The Arrow schema and the JSON Schema are derived from these."""

import re
from typing import Literal, get_args

from msgspec import Struct

Split = Literal["train", "dev", "test"]
Speaker = Literal["user", "bot"]
DialogueType = Literal["persona", "chitchat", "knowledge", "recommendation", "task", "qa"]
Provenance = Literal["source", "derived", "annotated", "model"]

SPLITS: tuple[Split, ...] = get_args(Split)
TYPES: tuple[DialogueType, ...] = get_args(DialogueType)
# The `corpus` of KB-QA pairs.
PAIRS_CORPUS = "kbqa"

_YEAR = re.compile(r"(?<=\S)\s*\(\d{1,4}\)$")


class Record(Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    """Immutable and free of cycles, so the garbage collector need not visit millions of them."""


class Triple(Record, frozen=True, order=True):
    """One fact."""

    subject: str
    relation: str
    object: str


class Item(Record, frozen=True, order=True):
    """Something that can be recommended. Where the source has no ids, the id is the name."""

    id: str
    name: str

    @property
    def title(self) -> str:
        """The name without the year that a catalogue may add."""
        return _YEAR.sub("", self.name)


class ProfileEntry(Record, frozen=True):
    """One thing known of a speaker. A key with several values has several entries."""

    key: str
    value: str


class Act(Record, frozen=True):
    """What a turn does: its dialogue type, the entity that it is about, and the relations that it uses."""

    type: DialogueType
    topic: str | None = None
    attributes: tuple[str, ...] = ()
    goal: str | None = None
    provenance: Provenance = "source"

    @property
    def goal_or_type(self) -> str:
        """The finest label that the corpus has."""
        return self.goal or self.type


class Turn(Record, frozen=True):
    """One utterance. The first act is the main one; a turn with none is unlabelled."""

    speaker: Speaker
    text: str
    raw_text: str | None = None
    acts: tuple[Act, ...] = ()
    items: tuple[Item, ...] = ()
    knowledge: tuple[Triple, ...] = ()
    profile_updates: tuple[ProfileEntry, ...] = ()


class Dialogue(Record, frozen=True, kw_only=True):
    """One conversation. `extra` is JSON text with the source's fields that have no column."""

    id: str
    corpus: str
    language: str
    split: Split | None = None
    situation: str | None = None
    user_id: str | None = None
    profile: tuple[ProfileEntry, ...] = ()
    bot_profile: tuple[ProfileEntry, ...] = ()
    knowledge: tuple[Triple, ...] = ()
    turns: tuple[Turn, ...]
    extra: str = "{}"

    def profile_at(self, turn: int) -> tuple[ProfileEntry, ...]:
        """What is known of the user when `turn` starts."""
        return self.profile + tuple(entry for past in self.turns[:turn] for entry in past.profile_updates)


class Source(Record, frozen=True):
    """A file that a corpus was converted from."""

    name: str
    sha256: str
    licence: str
