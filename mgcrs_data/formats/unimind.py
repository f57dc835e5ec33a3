"""The files that UniMIND's authors made from DuRecDial and TG-ReDial."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from msgspec import UNSET, Struct, UnsetType, field

from mgcrs_data.corpus.identity import content_id
from mgcrs_data.corpus.model import Act, Dialogue, DialogueType, Item, ProfileEntry, Triple, Turn
from mgcrs_data.errors import DataError
from mgcrs_data.files import InputFile, json_records, read_text
from mgcrs_data.formats.durecdial.labels import find_goal
from mgcrs_data.formats.durecdial.text import strip_markers, written
from mgcrs_data.formats.goals import goal_type
from mgcrs_data.formats.job import Job, Results, split_of
from mgcrs_data.formats.labels import LABELS, language_of
from mgcrs_data.formats.records import PERSONA, WATCHED, Record, checked, dialogues, extra, without

_ITEMS = "item2id.txt"
_TGREDIAL = LABELS["tgredial"]


class _Utterance(Struct):
    role: Literal["user", "system"]
    utterance: str
    goal: str | list[str] | None = None
    knowledge: str | list[str | None] | None = None
    item: list[str] = []
    item_id: list[int | str] = []
    know_text: str | list[str] = []
    # Only `export` writes these: the type of each goal, and the id and name of each item after the first.
    type: list[DialogueType] = []
    more_items: list[tuple[int, str]] | UnsetType = UNSET

    @property
    def goals(self) -> list[str]:
        listed = self.goal.split("|") if isinstance(self.goal, str) else self.goal or ()
        return [goal for goal in listed if goal]


class _Background(Struct):
    item_history: list[int | str] = []
    user_profile: list[str] | dict[str, str | list[str]] = []
    knowledge: Any = None


class _Conversation(Struct):
    conversation: list[_Utterance]
    knowledge: _Background = field(default_factory=_Background)
    # Only `export` writes these.
    id: str | int | None = None
    corpus: str | None = None
    language: str | None = None


def read(file: InputFile, job: Job) -> Results:
    beside = job.companion(file, _ITEMS)
    catalogue = list(_catalogue(beside)) if beside else []
    # Each corpus numbers its items from 0, so with several among the inputs an id needs its folder's name.
    several = sum(other.relative.name.lower() == _ITEMS for other in job.files) > 1
    prefix = f"{Path(file.name).absolute().parent.name}-" if several else ""
    job.catalogue += [Item(prefix + item.id, item.name) for item in catalogue]
    names = {item.id: item.name for item in catalogue}

    def to_dialogue(record: Record) -> Dialogue:
        source = checked(record, _Conversation)
        corpus = source.corpus or _origin(source.conversation)
        language = source.language or language_of(turn.utterance for turn in source.conversation)
        segmented = corpus == "durecdial" and not source.corpus
        turns = tuple(_turn(turn, language if segmented else None, prefix) for turn in source.conversation)
        # A number past the catalogue stands for an unknown film.
        watched = filter(None, (names.get(str(number)) for number in source.knowledge.item_history))
        rest = [without(turn, "role", "utterance") for turn in record["conversation"]]
        return Dialogue(
            id=job.numbered(content_id(corpus, source)) if source.id is None else str(source.id),
            corpus=corpus,
            language=language,
            profile=(*_profile(source.knowledge, corpus), *(ProfileEntry(WATCHED, name) for name in watched)),
            knowledge=tuple(_background(source.knowledge.knowledge)),
            turns=turns,
            extra=extra(without(record, "id", "corpus", "language", "conversation"), "conversation", rest),
        )

    return dialogues(json_records(file, python_literals=True), to_dialogue, split_of(file))


def _catalogue(file: InputFile) -> Iterator[Item]:
    # `export` writes an empty list for a corpus that recommends nothing.
    for number, line in enumerate(read_text(file).split("\n") if file.head() else (), 1):
        name, tab, id_ = line.rstrip().rpartition("\t")
        if tab and id_.strip().isdecimal():
            yield Item(id_.strip(), name.strip())
        elif line.strip():
            raise DataError(f"{file.name}, line {number}: it is not a name, a tab and a number")


def _origin(turns: Sequence[_Utterance]) -> str:
    """The corpus that a dialogue was made from. The two have no goal in common."""
    goals = [goal for turn in turns for goal in turn.goals]
    if any(goal in _TGREDIAL["types"] for goal in goals):
        return "tgredial"
    return "durecdial" if any(map(find_goal, goals)) else "unimind"


def _profile(background: _Background, corpus: str) -> Iterator[ProfileEntry]:
    if isinstance(given := background.user_profile, dict):
        for key, values in given.items():
            for value in [values] if isinstance(values, str) else values:
                yield ProfileEntry(key, value)
        return
    for sentence in given:
        # DuRecDial's keys must stay keys: tasks hide some of them.
        key, colon, value = sentence.partition("：")
        yield ProfileEntry(key, value) if colon and corpus == "durecdial" else ProfileEntry(PERSONA, sentence)


def _background(knowledge: object) -> Iterator[Triple]:
    """The triples of `{subject: {relation: [object]}}`. Anything else there stays in `extra` alone."""
    for subject, facts in knowledge.items() if isinstance(knowledge, dict) else ():
        for relation, values in facts.items() if isinstance(facts, dict) else ():
            for value in values if isinstance(values, list) else [values]:
                yield Triple(subject, relation, str(value))


def _turn(source: _Utterance, segmented_language: str | None, id_prefix: str) -> Turn:
    text = source.utterance
    if segmented_language:
        text = written(strip_markers(text)[1], segmented_language)
    if source.item_id and len(source.item_id) != len(source.item):
        raise DataError(f"a turn has {len(source.item)} items and {len(source.item_id)} item ids")
    # The authors' loader takes a turn for a recommendation only if it has ids.
    offered = [*zip(source.item_id, source.item, strict=False), *(source.more_items or ())]
    items = tuple(Item(f"{id_prefix}{id_}", name) for id_, name in offered)
    acts = sorted(_acts(source), key=lambda act: bool(items) and act.goal != _TGREDIAL["recommends"])
    facts = [source.know_text] if isinstance(source.know_text, str) else source.know_text
    triples = tuple(Triple(*parts) for fact in facts if len(parts := fact.split("，", 2)) == 3)
    raw = None if text == source.utterance else source.utterance
    return Turn("user" if source.role == "user" else "bot", text, raw, tuple(acts), items, triples)


def _acts(source: _Utterance) -> Iterator[Act]:
    """Goals and topics are two lists. Goals that can have topics take one each, the last one the rest."""
    goals, given = source.goals, dict(zip(source.goals, source.type, strict=False))
    listed = source.knowledge.split("|") if isinstance(source.knowledge, str) else source.knowledge or ()
    topics = [t for t in listed if t and not (_TGREDIAL["recommends"] in goals and t in source.item)]
    takers = [number for number, goal in enumerate(goals) if goal not in _TGREDIAL["without_topic"]]
    for number, goal in enumerate(goals):
        if not (type_ := given.get(goal) or goal_type(goal)):
            raise DataError(f"{goal!r} is not a goal of DuRecDial or TG-ReDial")
        share = 0 if number not in takers else len(topics) if number == takers[-1] else 1
        own, topics = topics[:share], topics[share:]
        for topic in own or [""]:
            yield Act(type_, topic or None, goal=None if goal == type_ else goal)
