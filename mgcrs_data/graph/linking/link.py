"""Filling in the topics and attributes that a corpus lacks, from the entities and values in its text."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import chain
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from mgcrs_data.corpus import Act, Corpus, Dialogue, Triple, Turn
from mgcrs_data.corpus.model import PAIRS_CORPUS
from mgcrs_data.graph.graph import Graph
from mgcrs_data.graph.linking.stated_facts import Evidence, Gram, Overlap, grams
from mgcrs_data.graph.names import title_of, words
from mgcrs_data.progress import track


class Thresholds(Struct, frozen=True):
    """Chosen by `benchmarks/graph_linking.py --tune`."""

    value_share: float = 0.4
    """A text states a value if it has this share of the value's token pairs,"""
    long_overlap: int = 4
    """or this many of them, as when it quotes from a long description."""
    memory: int = 4
    """How many of the entities that came up last may be taken up again without being named."""
    named_bonus: float = 1.0
    """What being named adds to the square root of the overlap, when entities compete for a turn."""


class _Reading(NamedTuple):
    """What a turn's text holds: the entities that it names, and the facts that it states, by entity."""

    grams: set[Gram]
    named: list[str]
    stated: dict[str, list[Overlap]]


def link(graph: Graph, corpus: Corpus, thresholds: Thresholds | None = None) -> Corpus:
    """The corpus with missing topics and attributes filled in and marked `derived`. Given ones stay.

    A turn's labels depend on its own text and on the turns before it, never on a later one.
    """
    linker = _Linker(graph, thresholds or Thresholds())
    dialogues = (
        old if old.corpus == PAIRS_CORPUS else replace(old, turns=tuple(linker.turns(old)))
        for old in track(corpus, "linking", len(corpus))
    )
    return Corpus.from_dialogues(dialogues, corpus.sources, corpus.catalogue)


def _carries_on(act: Act, last_goal: str | None) -> bool:
    """Small talk, or a new goal, that names no entity is not about the entity before it."""
    return act.type not in ("chitchat", "persona") and act.goal == last_goal


def _refers_back(reading: _Reading) -> bool:
    """As "How long is it?" does. In the corpora, most turns with 他 or 她 alone are about no fact."""
    return any((pronoun,) in reading.grams for pronoun in words().pronouns - {"他", "她"})


class _Linker:
    def __init__(self, graph: Graph, thresholds: Thresholds) -> None:
        self._graph, self._limits, self._evidence = graph, thresholds, Evidence(graph)
        self._spelled = cache(graph.ontology.spelled)

    def turns(self, dialogue: Dialogue) -> Iterator[Turn]:
        recent: list[str] = []
        current: str | None = None
        goal: str | None = None
        told: set[Triple] = set()
        for turn in dialogue.turns:
            given = [act.topic for act in turn.acts if act.topic]
            reading = self._read(turn.text, [*given, *recent], told)
            found = self._topic(reading)
            carried = current if current and self._graph.facts(current) else None
            about_one = found or (carried and _refers_back(reading))
            acts = turn.acts or ((Act("knowledge", provenance="derived"),) if about_one else ())
            topics = [found or (carried if not turn.acts or _carries_on(act, goal) else None) for act in acts]
            filled = (self._filled(*pair, turn, reading, dialogue) for pair in zip(acts, topics, strict=True))
            yield replace(turn, acts=tuple(filled))
            current = next(chain(given, filter(None, [found]), (item.name for item in turn.items)), current)
            goal = acts[0].goal if acts else goal
            told.update(overlap.fact for overlap in reading.stated.get(current or "", ()))
            latest = [*filter(None, [current]), *reading.named, *recent]
            recent = list(dict.fromkeys(latest))[: self._limits.memory]

    def _read(self, text: str, recent: list[str], told: set[Triple]) -> _Reading:
        found, named = grams(text), self._graph.mentions(text)
        titles = set(map(title_of, named))

        def is_stated(overlap: Overlap) -> bool:
            enough = min(self._limits.value_share * overlap.size, self._limits.long_overlap)
            # To name again what came up as a value is to turn to it.
            named_again = overlap.fact in told and title_of(overlap.fact.object) in titles
            return len(overlap.shared) >= enough and not named_again

        entities = dict.fromkeys([*named, *recent])
        stated = {name: list(filter(is_stated, self._evidence.overlaps(name, found))) for name in entities}
        return _Reading(found, named, stated)

    def _topic(self, reading: _Reading) -> str | None:
        """The entity whose facts the text states best, or one that it names."""

        def score(entity: str) -> float:
            shared = max((len(overlap.shared) for overlap in reading.stated[entity]), default=0)
            return math.sqrt(shared) + self._limits.named_bonus * (entity in reading.named)

        candidates = (entity for entity, facts in reading.stated.items() if facts or entity in reading.named)
        return max(candidates, key=score, default=None)

    def _attributes(self, topic: str, reading: _Reading) -> list[str]:
        """The relations whose values the text gives; with none, those that it names, as a question does."""

        def named(relation: str) -> bool:
            return self._evidence.names(relation, reading.grams)

        # 香港 within the name of an award is no birthplace; a singer who also wrote the song is what is said.
        stated = reading.stated.get(topic, [])
        ranked = [(overlap, named(overlap.fact.relation)) for overlap in stated]
        relations = [
            own.fact.relation
            for own, cued in ranked
            if cued or not any(own.shared < o.shared or (own.shared == o.shared and c) for o, c in ranked)
        ]
        # "Starring X" is a fact of X's in some graphs.
        for other in reading.named:
            facts = (overlap.fact for overlap in reading.stated[other])
            relations += [f.relation for f in facts if f.object == title_of(topic) and named(f.relation)]
        return relations or list(filter(named, dict.fromkeys(f.relation for f in self._graph.facts(topic))))

    def _filled(self, act: Act, found: str | None, turn: Turn, reading: _Reading, dialogue: Dialogue) -> Act:
        # A corpus that leaves the topic of a recommendation empty does so to keep the item out of it.
        is_item = found and any(title_of(item.name) == title_of(found) for item in turn.items)
        topic = act.topic or (found if found and not is_item else act.topic)
        attributes = act.attributes
        if topic and not attributes:
            names = self._attributes(topic, reading)
            spelled = (self._spelled(name, dialogue.language, dialogue.corpus) for name in names)
            attributes = tuple(dict.fromkeys(spelled))
        if (topic, attributes) == (act.topic, act.attributes):
            return act
        return replace(act, topic=topic, attributes=attributes, provenance="derived")
