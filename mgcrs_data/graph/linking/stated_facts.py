"""Which facts of an entity a text states, and which relations it names."""

import re
from collections import defaultdict
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from mgcrs_data.corpus import Triple
from mgcrs_data.graph.graph import Graph
from mgcrs_data.graph.names import fold, title_of
from mgcrs_data.graph.values import parse_date

Gram = tuple[str, ...]
_TOKEN = re.compile(r"\d+(?:\.\d+)?|[a-z]+|[^\W_]")
_DATE_WORD = re.compile(r"(?<=\d)[年月日号]")


def tokens(text: str) -> list[str]:
    """Numbers, Latin words and single Chinese characters, so that 2004年06月 and 2004-6 are the same."""
    found = _TOKEN.findall(_DATE_WORD.sub("-", fold(text)))
    return [(token.lstrip("0") or "0") if token.isdigit() else token for token in found]


def grams(text: str) -> set[Gram]:
    """A text's pairs of neighbouring tokens, and its tokens alone."""
    words = tokens(text)
    return {*pairwise(words), *((word,) for word in words)}


def _key_grams(words: list[str]) -> set[Gram]:
    return {*pairwise(words)} if len(words) > 1 else {tuple(words)}


class Overlap(NamedTuple):
    """The grams that a text shares with a fact's value, and how many would be the whole value."""

    fact: Triple
    shared: set[Gram]
    size: int


class Evidence:
    """Indexes the values of an entity when it is first asked about."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._indexed = lru_cache(maxsize=20_000)(self._index)
        self._relation = cache(graph.ontology.relation)
        self._names = cache(self._spellings)

    def overlaps(self, entity: str, text: set[Gram]) -> list[Overlap]:
        """The facts whose value has anything in common with the `grams` of a text."""
        facts, holders = self._indexed(entity)
        shared: defaultdict[int, set[Gram]] = defaultdict(set)
        for gram in text & holders.keys():
            for index in holders[gram]:
                shared[index].add(gram)
        return [Overlap(facts[index][0], shared[index], facts[index][1]) for index in sorted(shared)]

    def names(self, relation: str, text: set[Gram]) -> bool:
        """Whether the text has one of the relation's names."""
        return any(name <= text for name in self._names(relation))

    def _spellings(self, name: str) -> list[set[Gram]]:
        relation = self._relation(name)
        return [_key_grams(tokens(spelling)) for spelling in (relation.spellings if relation else [name])]

    def _index(self, entity: str) -> tuple[list[tuple[Triple, int]], dict[Gram, list[int]]]:
        facts: list[tuple[Triple, int]] = []
        holders: defaultdict[Gram, list[int]] = defaultdict(list)
        # A text that only names the entity must not count as stating the values that name it too.
        own = grams(title_of(entity))
        for fact in self._graph.facts(entity):
            relation, words = self._relation(fact.relation), tokens(title_of(fact.object))
            value = _key_grams(words) - own
            size = len(value)
            # People give a date by its year alone, and a measure in other words than its unit's.
            if date := parse_date(fact.object):
                value, size = ({(str(date[0]),)} | _key_grams(list(map(str, date)))) - own, 1
            elif relation and relation.kind == "number":
                value, size = (value | {tuple(words[:1])}) - own, 1
            for gram in value:
                holders[gram].append(len(facts))
            facts.append((fact, size))
        return facts, holders
