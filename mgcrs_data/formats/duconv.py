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
        background = tuple(dict.fromkeys(map(_triple, source.knowledge + source.goal[1:])))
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


def _triple(raw: _RawTriple) -> Triple:
    return Triple(*map(_written, raw))


@lru_cache(maxsize=16384)
def _spoken(value: str) -> str:
    """A value as it stands in `bare` text."""
    return bare(_DATE.sub(r"\1年\2月\3", value))


class _Topic:
    """One of the dialogue's two entities, with its triples."""

    def __init__(self, name: str, background: Sequence[Triple]) -> None:
        self.name, self.title = name, title(name)
        own = [triple for triple in background if triple.subject == name and triple.relation not in _UNTOLD]
        self.prose = [triple for triple in own if triple.relation in _PROSE]
        self._values = [(_spoken(triple.object), triple) for triple in own if triple.relation not in _PROSE]

    def stated(self, letters: str) -> list[Triple]:
        """The triples whose values a turn's `bare` text holds. One character alone is mostly chance."""
        rest = letters.replace(self.title, " ")
        return [t for value, t in self._values if value in rest and (len(value) > 1 or t.relation in rest)]


def _turns(utterances: Sequence[str], path: Sequence[_Topic]) -> Iterator[Turn]:
    """An entity is no topic until a turn has named it, or the label would announce it."""
    known: list[_Topic] = []
    for number, raw in enumerate(utterances):
        text = written(raw, "zh")
        letters = bare(text)
        if named := _named(path, letters):
            known = named + [topic for topic in known if topic not in named]
        acts, triples = list[Act](), list[Triple]()
        for topic in known:
            used = topic.stated(letters)
            if topic is known[0]:
                used += quoted(topic.prose, letters, topic.name)
            if used or topic in named:
                relations = tuple(dict.fromkeys([triple.relation for triple in used]))
                acts.append(Act("knowledge", topic.name, relations, None, "derived"))
                triples += used
        speaker: Speaker = "user" if number % 2 else "bot"
        yield Turn(speaker, text, None if raw == text else raw, tuple(acts) or _CHITCHAT, (), tuple(triples))


def _named(path: Sequence[_Topic], letters: str) -> list[_Topic]:
    """Those of the two that a turn names, the last first. A sequel's title names the sequel alone."""
    found = [topic for topic in path if topic.title and topic.title in letters]
    if len(found) < 2:
        return found
    shorter, longer = sorted(found, key=lambda topic: len(topic.title))
    if shorter.title not in letters.replace(longer.title, " "):
        return [longer]
    return sorted(found, key=lambda topic: -letters.rfind(topic.title))
