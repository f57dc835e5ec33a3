"""DuConv. It labels no turn, so acts and triples are derived, each from its own turn and the earlier ones."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from msgspec import Struct

from mgcrs_data.corpus.identity import bare, content_id
from mgcrs_data.corpus.model import Act, Dialogue, Speaker, Triple, Turn
from mgcrs_data.errors import DataError
from mgcrs_data.files import InputFile, json_records
from mgcrs_data.formats.durecdial.plan import title
from mgcrs_data.formats.durecdial.text import written
from mgcrs_data.formats.job import Job, Results, split_of
from mgcrs_data.formats.labels import LABELS
from mgcrs_data.formats.quoting import quoted
from mgcrs_data.formats.records import Record, checked, dialogues, extra, without

_LABELS = LABELS["duconv"]
_PROSE, _UNTOLD = frozenset(_LABELS["prose"]), frozenset(_LABELS["untold"])
_DATE = re.compile(r"(\d{4})-0?(\d\d?)-0?(\d\d?)")
_CHITCHAT = (Act("chitchat", provenance="derived"),)
_RawTriple = tuple[str, str, str]


class _Conversation(Struct, omit_defaults=True):
    goal: list[_RawTriple]
    knowledge: list[_RawTriple]
    conversation: list[str] = []
    # The test files have these two in the place of `conversation`.
    history: list[str] = []
    response: str = ""


def read(file: InputFile, job: Job) -> Results:
    def to_dialogue(record: Record) -> Dialogue:
        source = checked(record, _Conversation)
        if not source.goal or source.goal[0][0] != "START":
            raise DataError("the goal does not begin with START and two topics")
        path = source.goal[0][1:]
        triples = source.knowledge + source.goal[1:]
        background = tuple({Triple(_written(s), _written(r), _written(o)): None for s, r, o in triples})
        utterances = source.conversation or [*source.history, *filter(None, [source.response])]
        return Dialogue(
            id=job.numbered(content_id("duconv", source)),
            corpus="duconv",
            language="zh",
            knowledge=background,
            turns=tuple(_turns(utterances, [_Topic(_written(name), background) for name in path])),
            extra=extra(without(record, "knowledge", "conversation", "history", "response")),
        )

    return dialogues(json_records(file), to_dialogue, split_of(file))


@lru_cache(maxsize=16384)
def _written(text: str) -> str:
    return written(text, "zh")


@lru_cache(maxsize=16384)
def _spoken(value: str) -> str:
    """A value as it stands in `bare` text."""
    return bare(_DATE.sub(r"\1年\2月\3", value) if "-" in value else value)


class _Topic:
    """One of the dialogue's two entities, with its triples."""

    def __init__(self, name: str, background: Sequence[Triple]) -> None:
        self.name, self.title = name, title(name)
        self._prose, self._values = list[Triple](), list[tuple[str, Triple]]()
        for triple in background:
            if triple.subject != name or triple.relation in _UNTOLD:
                continue
            if triple.relation in _PROSE:
                self._prose.append(triple)
            else:
                self._values.append((_spoken(triple.object), triple))

    def used(self, letters: str, is_latest: bool) -> list[Triple]:
        """The triples that a turn's `bare` text states or quotes. One character alone is mostly chance."""
        rest = letters.replace(self.title, " ")
        stated = [t for value, t in self._values if value in rest and (len(value) > 1 or t.relation in rest)]
        return stated + quoted(self._prose, letters, self.name) if is_latest and self._prose else stated


def _turns(utterances: Sequence[str], path: Sequence[_Topic]) -> Iterator[Turn]:
    """An entity is no topic until a turn has named it, or the label would announce it."""
    known: list[_Topic] = []
    for number, raw in enumerate(utterances):
        text = written(raw, "zh")
        letters = bare(text)
        if named := _named(path, letters):
            known = named + [topic for topic in known if topic not in named]
        by_bot = number % 2 == 0
        acts: tuple[Act, ...] = ()
        triples: tuple[Triple, ...] = ()
        for topic in known if by_bot else named:
            # The user was not shown the triples.
            used = topic.used(letters, topic is known[0]) if by_bot else []
            if used or topic in named:
                relations = tuple({triple.relation: None for triple in used})
                acts += (Act("knowledge", topic.name, relations, None, "derived"),)
                triples += tuple(used)
        speaker: Speaker = "bot" if by_bot else "user"
        yield Turn(speaker, text, None if raw == text else raw, acts or _CHITCHAT, knowledge=triples)


def _named(path: Sequence[_Topic], letters: str) -> list[_Topic]:
    """Those of the two that a turn names, the last first. A sequel's title names the sequel alone."""
    found = [topic for topic in path if topic.title and topic.title in letters]
    if len(found) < 2:
        return found
    shorter, longer = sorted(found, key=lambda topic: len(topic.title))
    if shorter.title not in letters.replace(longer.title, " "):
        return [longer]
    return sorted(found, key=lambda topic: -letters.rfind(topic.title))
