"""One record of DuRecDial 1.0 or 2.0 as a dialogue."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from mgcrs_data.corpus.identity import bare, content_id
from mgcrs_data.corpus.model import Act, Dialogue, Item, ProfileEntry, Provenance, Speaker, Triple, Turn
from mgcrs_data.errors import DataError
from mgcrs_data.formats.durecdial.baseline import Entry, align
from mgcrs_data.formats.durecdial.grounding import Grounder, attribute
from mgcrs_data.formats.durecdial.labels import GREETING, LABELS, Goal, find_goal, known_goal
from mgcrs_data.formats.durecdial.plan import follow, parse_step, split_plan
from mgcrs_data.formats.durecdial.text import name, strip_markers, written
from mgcrs_data.formats.records import extra, without

# A plain mapping, so that fields we do not know reach `extra`.
DuRecDialRecord = dict[str, Any]
_RawTriple = tuple[str, str, str]
_ALIASES = {"kg": "knowledge", "goals": "goal"}


class _Common(msgspec.Struct, kw_only=True):
    conversation: list[str]
    situation: str | None = None
    user_profile: dict[str, str | list[str] | None] = {}


class _Release1(_Common, kw_only=True):
    goal: str
    knowledge: list[_RawTriple] = []


class _Baseline(_Common, kw_only=True):
    """Release 1.0 as its makers' baseline has it. `label` is who opens, and `name` is the user's."""

    goal: list[Entry]
    knowledge: list[_RawTriple] = []
    label: Speaker
    name: str = ""


class _Release2(_Common, kw_only=True):
    goal: str = ""
    goal_type_list: list[str]
    goal_topic_list: list[str]
    knowledge: list[list[str | _RawTriple]]


_Source = _Release1 | _Baseline | _Release2


class _Label(NamedTuple):
    text: str
    goal: Goal | None = None
    topic: str | None = None
    attributes: tuple[str, ...] = ()
    triples: tuple[Triple, ...] = ()


def to_dialogue(record: DuRecDialRecord) -> Dialogue:
    """Convert a record, or raise DataError with what is wrong with it."""
    fields = {key if _ALIASES.get(key) in record else _ALIASES.get(key, key): v for key, v in record.items()}
    source = _source(fields)
    background: tuple[Triple, ...] = ()
    if isinstance(source, _Release2):
        labels = list(_given_labels(source))
    else:
        background = tuple(_triple(raw, "zh") for raw in source.knowledge)
        labels = list(_derived_labels(source, background))
    language = labels[0].goal.language if labels[0].goal else "zh"
    named = {"姓名": source.name} if isinstance(source, _Baseline) else {}
    profile = _profile({**named, **source.user_profile}, language)
    turns = tuple(_turns(source, labels, profile))
    read = set(source.__struct_fields__) - {"goal"}
    return Dialogue(
        id=content_id("durecdial", source),
        corpus="durecdial",
        language=language,
        situation=written(source.situation or "", language) or None,
        profile=tuple(profile),
        knowledge=background,
        turns=turns,
        extra=extra(without(fields, *read)),
    )


def _source(fields: DuRecDialRecord) -> _Source:
    shape: type[_Source] = _Baseline if isinstance(fields.get("goal"), list) else _Release1
    if "goal_type_list" in fields or "goal_topic_list" in fields:
        shape = _Release2
    try:
        source = msgspec.convert(fields, shape)
    except msgspec.ValidationError as error:
        raise DataError(f"not a DuRecDial record: {error}") from error
    if not source.conversation:
        raise DataError("the conversation is empty")
    return source


def _bot_opens(source: _Source, first: Goal | None) -> bool:
    return source.label == "bot" if isinstance(source, _Baseline) else bool(first and first.key == GREETING)


@lru_cache(maxsize=32768)
def _triple(raw: _RawTriple, language: str) -> Triple:
    subject, relation, value = raw
    if language == "zh" and " " in relation.strip():
        # Either a phrase split into words (喜欢 的 新闻), or the end of a subject cut at its first space.
        spilled, _, last = relation.strip().rpartition(" ")
        subject, relation = (subject, relation) if spilled.endswith(" 的") else (f"{subject} {spilled}", last)
    return Triple(name(subject), written(relation, language), written(value, language))


def _given_labels(source: _Release2) -> Iterator[_Label]:
    columns = source.conversation, source.goal_type_list, source.goal_topic_list, source.knowledge
    lengths = [len(column) for column in columns]
    if len(set(lengths)) > 1:
        counts = "{} utterances, {} goals, {} topics and {} lists of triples".format(*lengths)
        raise DataError(f"there are {counts}; each turn needs one of each")
    for utterance, goal_name, topic, knowledge in zip(*columns, strict=True):
        goal = known_goal(goal_name)
        entity = None if find_goal(topic) == goal else written(topic, goal.language) or None
        triples = tuple(_spelled_as(entity, _triple(raw, goal.language)) for raw in _raw_triples(knowledge))
        attributes = tuple(dict.fromkeys(attribute(triple, goal.language) for triple in triples))
        yield _Label(written(strip_markers(utterance)[1], goal.language), goal, entity, attributes, triples)


def _spelled_as(topic: str | None, triple: Triple) -> Triple:
    """Release 2.0 keeps the real space of `中国魂 (Live)` in topics and subjects, and loses it in objects."""
    if topic and " " in topic and topic.replace(" ", "") == triple.object.replace(" ", ""):
        return Triple(triple.subject, triple.relation, topic)
    return triple


def _raw_triples(knowledge: list[str | _RawTriple]) -> list[_RawTriple]:
    """The Chinese files list a turn's triples; the English ones give a single flat triple."""
    match knowledge:
        case [str(subject), str(relation), str(value)]:
            return [(subject, relation, value)]
    triples = [raw for raw in knowledge if not isinstance(raw, str)]
    if len(triples) < len(knowledge):
        raise DataError(f"{str(knowledge)[:80]} is neither a triple nor a list of triples")
    return triples


def _derived_labels(source: _Release1 | _Baseline, background: Sequence[Triple]) -> Iterator[_Label]:
    markers, rests = zip(*(strip_markers(raw) for raw in source.conversation), strict=True)
    texts = [written(rest, "zh") for rest in rests]
    if isinstance(source, _Release1):
        plan = list(follow([parse_step(step) for step in split_plan(source.goal)], markers, texts))
    elif not (plan := align(source.goal, markers)):
        yield from map(_Label, texts)
        return
    if plan[0][0].language != "zh":
        raise DataError("an English record needs goal_type_list and goal_topic_list")
    grounder, bot_opens = Grounder(background), _bot_opens(source, plan[0][0])
    for number, (text, (goal, topic)) in enumerate(zip(texts, plan, strict=True), bot_opens):
        by_bot = number % 2 == 1
        triples = tuple(grounder.triples(goal, topic, text, by_bot))
        attributes = (*(attribute(triple, "zh") for triple in triples), *grounder.asks_for(goal))
        yield _Label(text, goal, topic, tuple(dict.fromkeys(attributes)), triples)


def _profile(raw: dict[str, str | list[str] | None], language: str) -> list[ProfileEntry]:
    # The files list the keys in any order, so sorting loses nothing and makes equal profiles equal.
    return [
        ProfileEntry(written(key, language), name(value))
        for key, values in sorted(raw.items())
        for value in ([values] if isinstance(values, str) else values or ())
        if value.strip()
    ]


def _turns(source: _Source, labels: Sequence[_Label], profile: list[ProfileEntry]) -> Iterator[Turn]:
    """The turns. What the user is asked for is taken out of `profile` and given to the answering turn."""
    provenance: Provenance = "source" if isinstance(source, _Release2) else "derived"
    by_bot = _bot_opens(source, labels[0].goal)
    offered: set[str] = set()
    for (text, goal, topic, attributes, triples), raw in zip(labels, source.conversation, strict=True):
        items: tuple[Item, ...] = ()
        if by_bot and goal and goal.has_items and topic and topic not in offered:
            offered.add(topic)
            items = (Item(topic, topic),)
        updates = _answered(goal, text, profile) if goal and not by_bot else ()
        for entry in updates:
            profile.remove(entry)
        acts = (Act(goal.type, topic, attributes, goal.name, provenance),) if goal else ()
        speaker: Speaker = "bot" if by_bot else "user"
        yield Turn(speaker, text, None if raw == text else raw, acts, items, triples, updates)
        by_bot = not by_bot


def _answered(goal: Goal, text: str, profile: Sequence[ProfileEntry]) -> tuple[ProfileEntry, ...]:
    if keys := LABELS["asked"].get(goal.key):
        return tuple(entry for entry in profile if entry.key in keys)
    if goal.key in LABELS["tastes"]["goals"]:
        return tuple(e for e in profile if e.key in LABELS["tastes"]["keys"] and bare(e.value) in bare(text))
    return ()
