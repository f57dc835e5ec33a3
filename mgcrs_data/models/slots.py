"""The entities and facts of a turn as named slots, and replies as templates over them."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from msgspec.structs import replace

from mgcrs_data.corpus import Triple
from mgcrs_data.formats.registry import FORMATS
from mgcrs_data.models.history import recent_topics
from mgcrs_data.tasks import Example, topics_of

# An example does not name its corpus, and a chat has none, so every corpus's conventions apply.
_PROFILE_SLOTS = {key: slot for one in FORMATS.values() for key, slot in one.profile_slots.items()}
_SITUATION_SLOTS = [pattern for one in FORMATS.values() for pattern in one.situation_slots]
_VERSION = re.compile(r"\s*[(（][^(（]*[)）]$")
_CLAUSE_END = re.compile(r"[，。！？；～~!?;]|[,.](?!\d)|$")
_LONGEST_NAME, _LONGEST_COMPARED = 24, 300


class Span(NamedTuple):
    """A stretch of a reply, and the slot that it stands for, if any."""

    text: str
    slot: str | None = None


def slots_of(example: Example) -> dict[str, str]:
    """Slot → value for an `nlg` example. A value has one slot, the first that claims it."""
    slots: dict[str, str] = {}
    for slot, value in _claims(example):
        if value and value not in slots.values():
            slots.setdefault(slot, value)
    return slots


def relation_kind(triple: Triple) -> str:
    """A relation with digits is a value itself, such as the date of a weather report."""
    return re.sub(r"\d+", "", triple.relation)


def _claims(example: Example) -> Iterator[tuple[str, str]]:
    yield from (("item", item.title) for item in example.items)
    yield from (("dated item", item.name) for item in example.items[:1])
    topics = topics_of(example.acts)
    # A sentence that stands as the topic, such as a weather report, is worded as the fact that it is.
    sentences = {triple.object for triple in example.knowledge if len(triple.object) > _LONGEST_NAME}
    yield from zip(("topic", "second topic"), (t for t in topics if t not in sentences), strict=False)
    seen: Counter[str] = Counter()
    for triple in example.knowledge:
        relation = relation_kind(triple)
        seen[relation] += 1
        yield f"object {relation} {seen[relation]}", triple.object
        yield f"subject {relation} {seen[relation]}", triple.subject
    earlier = [topic for topic in recent_topics(example) if topic not in topics]
    yield from zip(("last topic", "topic before last"), earlier, strict=False)
    yield from ((slot, e.value) for e in example.profile if (slot := _PROFILE_SLOTS.get(e.key.casefold())))
    for rule in _SITUATION_SLOTS:
        if rule.language in (None, example.language) and not (rule.yields_to_facts and example.knowledge):
            for match in re.finditer(rule.pattern, example.situation or ""):
                yield from ((slot, match.expand(form)) for slot, form in rule.slots.items())


def template(text: str, slots: Mapping[str, str], loosely: bool) -> list[Span]:
    """Cut a reply at the values of its slots. `loosely` also takes a part of a fact, or a paraphrase."""
    parts = [Span(text)]
    for slot, value in sorted(slots.items(), key=lambda claim: -len(claim[1])):
        spellings = (value,) if slot == "dated item" else (value, _VERSION.sub("", value))
        parts = [cut for part in parts for cut in _cut(part, slot, _exact(part.text, spellings))]
    for slot, value in slots.items():
        if slot.startswith("object") and all(part.slot != slot for part in parts):
            parts = _cut_closest(parts, slot, value, loosely)
    return parts


def _exact(text: str, spellings: Sequence[str]) -> list[tuple[int, int]]:
    for spelling in spellings:
        spans = []
        start = text.find(spelling) if spelling else -1
        while start >= 0:
            end = start + len(spelling)
            if not _joined(text, start) and not _joined(text, end):
                spans.append((start, end))
            start = text.find(spelling, end)
        if spans:
            return spans
    return []


def _joined(text: str, index: int) -> bool:
    """Whether cutting here would split a Latin word or a number."""
    pair = text[max(index - 1, 0) : index + 1]
    return len(pair) == 2 and pair.isascii() and (pair.isalpha() or pair.isdigit())


def _cut(part: Span, slot: str, spans: list[tuple[int, int]]) -> Iterator[Span]:
    done = 0
    for start, end in () if part.slot else spans:
        if start > done:
            yield Span(part.text[done:start])
        yield Span(part.text[start:end], slot)
        done = end
    if done < len(part.text):
        yield Span(part.text[done:], part.slot)


def _cut_closest(parts: list[Span], slot: str, value: str, loosely: bool) -> list[Span]:
    found = [
        (span, i)
        for i, part in enumerate(parts)
        if not part.slot and (span := _near(part.text, value, loosely))
    ]
    if not found:
        return parts
    span, index = max(found, key=lambda match: match[0][1] - match[0][0])
    return [*parts[:index], *_cut(parts[index], slot, [span]), *parts[index + 1 :]]


def _near(text: str, value: str, loosely: bool) -> tuple[int, int] | None:
    """The stretch of a text that says a value in other spelling, as 1961年7月10日 does 1961-7-10."""
    value = value[:_LONGEST_COMPARED]
    # Latin letters match by chance where Chinese characters do not.
    scale = 3 if sum(map(str.isalpha, value)) > 8 and value.isascii() else 1
    blocks = SequenceMatcher(None, text, value, autojunk=False).get_matching_blocks()
    blocks = [b for b in blocks if b.size >= 2 * scale or text[b.a : b.a + b.size].isdigit()]
    shared = sum(block.size for block in blocks)
    enough = min(0.5 * len(value), 7 * scale) if loosely else 0.7 * len(value)
    if shared < max(enough, 4):
        return None
    start, end = blocks[0].a, blocks[-1].a + blocks[-1].size
    if shared < 0.5 * (end - start):
        return None
    # The words around it stay whole, and keep their spaces.
    start, end = start + text[start].isspace(), end - text[end - 1].isspace()
    while _joined(text, start):
        start -= 1
    while _joined(text, end):
        end += 1
    # A unit or a particle left over at the end of the clause belongs to the value.
    closing = _CLAUSE_END.search(text, end)
    return start, closing.start() if closing and closing.start() - end <= 1 else end


def shortened(value: str, length: int = 60) -> str:
    """A value up to the end of the first clause that makes it `length` long, with no closing mark."""
    closing = _CLAUSE_END.search(value, min(length, len(value)))
    return value[: closing.start() if closing else None].rstrip("，。！？；,.!?; ") or value


def spoken(example: Example, only_figures: bool = False) -> Example:
    """An `nlg` example with the values of its facts respelled, as 1961-7-10 is in 1961年7月10日."""

    def said(value: str) -> str:
        for pattern, spelling in (
            r for corpus in FORMATS.values() for r in corpus.respellings.get(example.language, ())
        ):
            if (match := re.fullmatch(pattern, value)) and (value[0].isdigit() or not only_figures):
                return match.expand(spelling)
        return value

    return replace(example, knowledge=tuple(replace(t, object=said(t.object)) for t in example.knowledge))
