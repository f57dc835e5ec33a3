"""The topics and attributes that the form of acts offers."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain

from msgspec.structs import replace

from mgcrs_data.annotate.forms.wording import ATTRIBUTE_KEYS, TOPIC_KEYS
from mgcrs_data.annotate.ledger_schema import Answer, Item
from mgcrs_data.corpus import Dialogue
from mgcrs_data.graph import Graph
from mgcrs_data.graph.names import Matcher, fold, title_of

Candidates = dict[str, tuple[str, ...]]
_TOPICS = len(TOPIC_KEYS)
_TITLE = re.compile("[《『「]([^《》『』「」]{1,60})[》』」]")


class Lexicon:
    """The entities of a graph. Without one, those that the corpus's own labels and triples name."""

    def __init__(self, graph: Graph | None, dialogues: Iterable[Dialogue]) -> None:
        self._graph = graph
        self._own = {} if graph is not None else _vocabulary(dialogues)
        self._entities = Matcher(self._own).find if graph is None else graph.mentions
        self._relations = cache(self._find_relations)
        self._neighbours = cache(self._find_neighbours)

    def mentions(self, text: str) -> list[str]:
        """The titles in title marks that are no known entities, and then the entities that a text names."""
        known = self._entities(text)
        titles = dict.fromkeys(filter(None, map(str.strip, _TITLE.findall(text))))
        taken = {fold(spelling) for name in known for spelling in (name, title_of(name))} if titles else ()
        return [*(title for title in titles if fold(title) not in taken), *known]

    def candidates(self, dialogue: Dialogue, suggestions: Sequence[Answer | None]) -> Iterator[Candidates]:
        """For each turn: what is suggested or named, what came up before, and then their neighbours."""
        recent = self.mentions("\n".join(entry.value for entry in dialogue.profile))
        for turn, suggestion in zip(dialogue.turns, suggestions, strict=True):
            suggested = [act.topic for act in suggestion.acts if act.topic] if suggestion else []
            recent = list(dict.fromkeys([*suggested, *self.mentions(turn.text), *recent]))[:_TOPICS]
            topics = list(dict.fromkeys(chain(recent, *map(self._neighbours, recent[:2]))))[:_TOPICS]
            yield {topic: self._relations(topic, dialogue.language, dialogue.corpus) for topic in topics}

    def _find_relations(self, topic: str, language: str, corpus: str) -> tuple[str, ...]:
        if self._graph is None:
            return tuple(sorted(self._own.get(topic, ())))
        spelled = self._graph.ontology.spelled
        return tuple(dict.fromkeys(spelled(f.relation, language, corpus) for f in self._graph.facts(topic)))

    def _find_neighbours(self, topic: str) -> list[str]:
        if (graph := self._graph) is None:
            return []
        return [fact.object for fact in graph.facts(topic) if len(graph.rows_of(fact.object))][:_TOPICS]


def with_attributes(items: Sequence[Item], texts: Sequence[str]) -> list[Item]:
    """Give each key an attribute: those suggested, those named in the text, the first topic's, the commonest.

    They are listed from the commonest down, so that one seldom changes its key between items.
    """
    suggested = Counter(name for item in items for name in item.suggested_attributes)
    offered = Counter(chain.from_iterable(own for item in items for own in item.candidates.values()))
    ranked = list(dict.fromkeys(name for name, _ in chain(suggested.most_common(), offered.most_common())))
    rank, named = {name: number for number, name in enumerate(ranked)}, Matcher(ranked).find

    def boxes(item: Item, text: str) -> tuple[str, ...]:
        likely = chain(named(text), next(iter(item.candidates.values()), ()), ranked[: len(ATTRIBUTE_KEYS)])
        own = item.suggested_attributes
        names = list(dict.fromkeys(chain(own, (name for name in likely if name in rank))))
        return tuple(sorted(names[: max(len(ATTRIBUTE_KEYS), len(own))], key=rank.__getitem__))

    return [replace(item, attributes=boxes(item, text)) for item, text in zip(items, texts, strict=True)]


def _vocabulary(dialogues: Iterable[Dialogue]) -> dict[str, set[str]]:
    relations: dict[str, set[str]] = {}
    for dialogue in dialogues:
        for fact in chain(dialogue.knowledge, *(turn.knowledge for turn in dialogue.turns)):
            relations.setdefault(fact.subject, set()).add(fact.relation)
        for act in (act for turn in dialogue.turns for act in turn.acts):
            if act.topic:
                relations.setdefault(act.topic, set()).update(act.attributes)
    return relations
