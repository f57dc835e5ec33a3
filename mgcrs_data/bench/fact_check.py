"""`fact_precision`: which of a reply's titles, names, numbers and dates are supported."""

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from mgcrs_data.bench.facts import Facts, entities_of
from mgcrs_data.corpus import Triple
from mgcrs_data.graph.mentions import NameFinder, could_be_a_name, readings_of
from mgcrs_data.graph.names import title_of
from mgcrs_data.metrics.tokens import tokenize
from mgcrs_data.tasks import Example, Sample

_BRACKETS = ("(", "（")


class Verdict(NamedTuple):
    """A span of a reply."""

    start: int
    end: int
    supported: bool


class FactChecker:
    """Entities are known by their `_key`, so that case, spacing, punctuation and qualifiers do not count."""

    def __init__(self, facts: Facts) -> None:
        self._items = frozenset(map(_key, facts.catalogue))
        self._background = facts.background
        self._triples: dict[str, list[Triple]] = {}  # By subject.
        self._relations_of_value: dict[str, set[str]] = {}
        values = set(filter(could_be_a_name, {triple.object for triple in facts.triples}))
        for triple in facts.triples:
            self._triples.setdefault(_key(triple.subject), []).append(triple)
            if triple.object in values:
                self._relations_of_value.setdefault(_key(triple.object), set()).add(triple.relation)
        subjects = filter(could_be_a_name, {triple.subject for triple in facts.triples})
        self._finder = NameFinder({*subjects, *facts.catalogue}, values, facts.catalogue - facts.offered)

    def check(self, sample: Sample, reply: str) -> list[Verdict]:
        """The claims of a reply to this sample. With no triples, only names and years are checked."""
        names, values = self._finder.mentions(reply)
        if not self._triples:
            values = [
                v for v in values if any(reply[name.end : v.start].strip() in _BRACKETS for name in names)
            ]
        if not (values or (names and (self._triples or self._items))):
            return []
        example, turn = sample.labelled, sample.answer
        labels = [*entities_of(turn), *(item.name for item in turn.items)]
        topical = self._topical(sample)
        about = self._about([_key(name.text) for name in names], topical)
        claims = [
            Verdict(start, end, self._supports(_key(name), labels, about, topical, example))
            for start, end, name in names
        ]
        if values:
            sources = [
                *_given(example),
                *labels,
                *(name.text for name in names),
                *(text for entity in about for text in self._texts(entity)),
            ]
            known = {numbers for text in sources for numbers in readings_of(text)}
            claims += (
                Verdict(start, end, any(map(numbers.issubset, known))) for start, end, numbers in values
            )
        return sorted(claims)

    def _topical(self, sample: Sample) -> set[str]:
        """What the turn is about by its labels and, unless that has come up, what is under discussion."""
        own, history = set(map(_key, entities_of(sample.answer))), sample.labelled.history
        if any(_has(entity, (past.text for past in reversed(history))) for entity in own):
            return own
        if not own:  # It may be leading up to any entity of the background that is still to come.
            planned = map(_key, self._background.get(sample.example.dialogue, ()))
            own = {entity for entity in planned if not _has(entity, (past.text for past in history))}
        for past in reversed(history):
            if named := entities_of(past) or [name.text for name in self._finder.mentions(past.text)[0]]:
                return own | set(map(_key, named))
        return own

    def _about(self, named: Sequence[str], topical: set[str]) -> set[str]:
        """The entities that a reply names, and each topical one unless it names another of that kind."""
        entities = {name for name in named if name in self._triples or name in self._items}
        others = entities - topical
        return entities | {
            one for one in topical if not any(self._are_rivals(one, other) for other in others)
        }

    def _supports(
        self, name: str, labels: Sequence[str], about: set[str], topical: set[str], example: Example
    ) -> bool:
        earlier = {_key(entity) for past in example.history for entity in entities_of(past)}
        if name in earlier or _has(name, labels):
            return True
        others = ((about | topical) if name in about else about) - {name}
        if any(self._are_linked(name, other) for other in others):
            return True
        if shared := self._relations(about - {name}) & self._relations_of_value.get(name, set()):
            # Another book's author is false here, though the dialogue has named them. O型 still says O.
            own = (t for entity in about for t in self._triples.get(entity, ()) if t.relation in shared)
            return name not in about and any(_words(triple.object) in name for triple in own)
        return _has(name, [*_given(example), *(past.text for past in example.history)])

    def _are_rivals(self, one: str, other: str) -> bool:
        ours, theirs = self._relations([one]), self._relations([other])
        alike = {one, other} <= self._items or 2 * len(ours & theirs) > len(ours | theirs)
        return alike and not self._are_linked(one, other)

    def _are_linked(self, one: str, other: str) -> bool:
        return _has(one, self._texts(other)) or _has(other, self._texts(one))

    def _relations(self, entities: Collection[str]) -> set[str]:
        return {triple.relation for entity in entities for triple in self._triples.get(entity, ())}

    def _texts(self, entity: str) -> list[str]:
        return [text for t in self._triples.get(entity, ()) for text in (t.subject, t.relation, t.object)]


def _given(example: Example) -> list[str]:
    """The facts of the dialogue itself, such as the time of day."""
    return [example.situation or "", *(entry.value for entry in (*example.profile, *example.bot_profile))]


def _has(key: str, texts: Iterable[str]) -> bool:
    return any(key in _words(text) for text in texts)


def _key(name: str) -> str:
    return _words(title_of(name))


@lru_cache(maxsize=2**16)
def _words(text: str) -> str:
    """Spaced so that `in` finds whole words only."""
    tokens = tokenize(text)
    return f" {' '.join([token for token in tokens if token.isalnum()] or tokens)} "
