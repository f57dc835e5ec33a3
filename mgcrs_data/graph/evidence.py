"""Which facts of an entity a text states."""

import re
from collections import Counter, defaultdict
from functools import lru_cache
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


class Overlap(NamedTuple):
    """How many of a value's token pairs a text has, and how many the value has."""

    fact: Triple
    shared: int
    size: int


class Evidence:
    """Indexes the values of an entity when it is first asked about."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._indexed = lru_cache(maxsize=20_000)(self._index)

    def overlaps(self, entity: str, text: set[Gram]) -> list[Overlap]:
        """The facts whose value has anything in common with the `grams` of a text."""
        facts, holders = self._indexed(entity)
        shared = Counter(index for gram in text for index in holders.get(gram, ()))
        return [Overlap(facts[index][0], count, facts[index][1]) for index, count in sorted(shared.items())]

    def _index(self, entity: str) -> tuple[list[tuple[Triple, int]], dict[Gram, list[int]]]:
        facts: list[tuple[Triple, int]] = []
        holders: defaultdict[Gram, list[int]] = defaultdict(list)
        # A text that only names the entity must not count as stating the values that name it too.
        own = grams(title_of(entity))
        for fact in self._graph.facts(entity):
            date = parse_date(fact.object)
            words = list(map(str, date)) if date else tokens(title_of(fact.object))
            value: set[Gram] = {*pairwise(words)} if len(words) > 1 else {tuple(words)}
            for gram in value - own:
                holders[gram].append(len(facts))
            facts.append((fact, len(value - own)))
        return facts, holders
