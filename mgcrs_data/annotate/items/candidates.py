"""The topics and relations that the form of acts offers."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain

from mgcrs_data.annotate.forms.wording import CANDIDATES
from mgcrs_data.annotate.records import Answer
from mgcrs_data.corpus import Dialogue
from mgcrs_data.graph import Graph
from mgcrs_data.graph.names import Matcher

Candidates = dict[str, tuple[str, ...]]


class Lexicon:
    """The entities of a graph. Without one, those that the corpus's own labels and triples name."""

    def __init__(self, graph: Graph | None, dialogues: Iterable[Dialogue]) -> None:
        self._graph = graph
        self._own = {} if graph is not None else _vocabulary(dialogues)
        self.mentions = Matcher(self._own).find if graph is None else graph.mentions
        self._relations = cache(self._find_relations)
        self._neighbours = cache(self._find_neighbours)

    def candidates(self, dialogue: Dialogue, suggestions: Sequence[Answer | None]) -> Iterator[Candidates]:
        """For each turn: what is suggested or named, what came up before, and then their neighbours."""
        recent = self.mentions("\n".join(entry.value for entry in dialogue.profile))
        for turn, suggestion in zip(dialogue.turns, suggestions, strict=True):
            suggested = [act.topic for act in suggestion.acts if act.topic] if suggestion else []
            recent = list(dict.fromkeys([*suggested, *self.mentions(turn.text), *recent]))[:CANDIDATES]
            topics = list(dict.fromkeys(chain(recent, *map(self._neighbours, recent[:2]))))[:CANDIDATES]
            yield {topic: self._relations(topic, dialogue.language, dialogue.corpus) for topic in topics}

    def _find_relations(self, topic: str, language: str, corpus: str) -> tuple[str, ...]:
        if self._graph is None:
            return tuple(sorted(self._own.get(topic, ())))
        known = (
            (fact.relation, self._graph.ontology.relation(fact.relation)) for fact in self._graph.facts(topic)
        )
        return tuple(
            dict.fromkeys(found.spelled(language, corpus) if found else name for name, found in known)
        )

    def _find_neighbours(self, topic: str) -> list[str]:
        if (graph := self._graph) is None:
            return []
        return [fact.object for fact in graph.facts(topic) if len(graph.rows_of(fact.object))][:CANDIDATES]


def _vocabulary(dialogues: Iterable[Dialogue]) -> dict[str, set[str]]:
    relations: dict[str, set[str]] = {}
    for dialogue in dialogues:
        for fact in chain(dialogue.knowledge, *(turn.knowledge for turn in dialogue.turns)):
            relations.setdefault(fact.subject, set()).add(fact.relation)
        for act in (act for turn in dialogue.turns for act in turn.acts):
            if act.topic:
                relations.setdefault(act.topic, set()).update(act.attributes)
    return relations
