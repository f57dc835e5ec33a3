"""Filling in the topics and attributes that a corpus lacks, from the entities and values in its text."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from mgcrs_data.corpus import Act, Corpus, Dialogue, Triple, Turn
from mgcrs_data.graph.evidence import Evidence, Overlap, grams
from mgcrs_data.graph.graph import Graph
from mgcrs_data.graph.names import title_of
from mgcrs_data.graph.oracle import PAIRS_CORPUS
from mgcrs_data.progress import track

# Small talk that names no entity is not about the entity before it.
_SMALL_TALK = ("chitchat", "persona")


class Thresholds(Struct, frozen=True):
    """Chosen by `benchmarks/graph_linking.py --tune`."""

    value_share: float = 0.6
    """A text states a value if it has this share of the value's token pairs,"""
    long_overlap: int = 6
    """or this many of them, as when it quotes from a long description."""
    memory: int = 6
    """How many of the entities that came up last may be taken up again without being named."""
    named_bonus: float = 1.0
    current_bonus: float = 0.5


class _Reading(NamedTuple):
    """What a turn is about. `certain` is false where the last topic is merely carried on."""

    topic: str | None
    certain: bool
    stated: dict[str, list[Triple]]


def link(graph: Graph, corpus: Corpus, thresholds: Thresholds | None = None) -> Corpus:
    """The corpus with missing topics and attributes filled in and marked `derived`. Given ones stay.

    A turn's labels depend on its own text and on the turns before it, never on a later one.
    """
    linker = _Linker(graph, thresholds or Thresholds())
    dialogues = (
        dialogue
        if dialogue.corpus == PAIRS_CORPUS
        else replace(dialogue, turns=tuple(linker.turns(dialogue)))
        for dialogue in track(corpus, "linking", len(corpus))
    )
    return Corpus.from_dialogues(dialogues, corpus.sources, corpus.catalogue)


class _Linker:
    def __init__(self, graph: Graph, thresholds: Thresholds) -> None:
        self._graph, self._thresholds, self._evidence = graph, thresholds, Evidence(graph)
        self._relation = cache(graph.ontology.relation)

    def turns(self, dialogue: Dialogue) -> Iterator[Turn]:
        recent: list[str] = []
        current: str | None = None
        for turn in dialogue.turns:
            named = self._graph.mentions(turn.text)
            given = [act.topic for act in turn.acts if act.topic]
            reading = self._read(turn.text, named, [*given, *recent], current)
            acts = tuple(self._filled(act, turn, reading, dialogue) for act in turn.acts)
            if not acts and reading.certain:
                acts = (self._filled(Act("knowledge", provenance="derived"), turn, reading, dialogue),)
            yield replace(turn, acts=acts)
            current = given[0] if given else reading.topic
            latest = [*filter(None, [current]), *named, *recent]
            recent = list(dict.fromkeys(latest))[: self._thresholds.memory]

    def _read(self, text: str, named: list[str], recent: list[str], current: str | None) -> _Reading:
        """The topic is the entity whose facts the text states best, else the one that it names."""
        limits, words = self._thresholds, grams(text)
        stated: dict[str, list[Triple]] = {}
        scores: dict[str, float] = {}
        for entity in dict.fromkeys([*named, *recent]):
            found = [overlap for overlap in self._evidence.overlaps(entity, words) if self._states(overlap)]
            stated[entity] = [overlap.fact for overlap in found]
            if found or entity in named:
                strength = max((min(overlap.shared, 20) ** 0.5 for overlap in found), default=0)
                scores[entity] = strength + limits.named_bonus * (entity in named)
                scores[entity] += limits.current_bonus * (entity == current)
        return _Reading(max(scores, key=scores.__getitem__, default=current), bool(scores), stated)

    def _states(self, overlap: Overlap) -> bool:
        limits = self._thresholds
        return overlap.shared >= min(limits.value_share * overlap.size, limits.long_overlap)

    def _filled(self, act: Act, turn: Turn, reading: _Reading, dialogue: Dialogue) -> Act:
        topic = act.topic
        if not topic and reading.topic and (reading.certain or act.type not in _SMALL_TALK):
            # A corpus that leaves the topic of a recommendation empty does so to keep the item out of it.
            items = {title_of(item.name) for item in turn.items}
            topic = act.topic if title_of(reading.topic) in items else reading.topic
        facts = reading.stated.get(topic or "", ())
        attributes = act.attributes or tuple(
            dict.fromkeys(self._spelled(f.relation, dialogue) for f in facts)
        )
        if (topic, attributes) == (act.topic, act.attributes):
            return act
        return replace(act, topic=topic, attributes=attributes, provenance="derived")

    def _spelled(self, name: str, dialogue: Dialogue) -> str:
        relation = self._relation(name)
        return relation.spelled(dialogue.language, dialogue.corpus) if relation else name
