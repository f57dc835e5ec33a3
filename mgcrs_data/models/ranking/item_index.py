"""The catalogue indexed by its items' names and facts, so that an item needs no training to be found."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from mgcrs_data.corpus import Item
from mgcrs_data.graph.names import Matcher, SubstringIndex
from mgcrs_data.models.base import Context

_LONGEST_TERM = 24


class ItemIndex:
    """An item's terms are its name and the objects of its facts."""

    def __init__(self, context: Context) -> None:
        self.ids = [item.id for item in context.catalogue]
        self.numbers = {id_: number for number, id_ in enumerate(self.ids)}
        self.names = [item.title for item in context.catalogue]
        self._by_title = dict(zip(self.names, context.catalogue, strict=True))
        self.terms: list[list[str]] = []
        holders = defaultdict(list)
        for number, name in enumerate(self.names):
            facts = () if context.graph is None else context.graph.facts(name)
            terms = dict.fromkeys([name, *(triple.object for triple in facts)])
            self.terms.append([term for term in terms if 1 < len(term) <= _LONGEST_TERM])
            for term in self.terms[-1]:
                holders[term].append(number)
        self._holders = {term: np.array(numbers) for term, numbers in holders.items()}
        self.terms_in = SubstringIndex(holders).find
        self.sizes = np.array([len(terms) for terms in self.terms])

    def named_in(self, text: str) -> list[Item]:
        """The items whose titles a text has."""
        return [self._by_title[title] for title in self._matcher.find(text) if title in self._by_title]

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self._by_title)

    def match(self, terms: Mapping[str, float] | Iterable[str]) -> np.ndarray:
        """For each item, the summed weight of the terms that it has. A rare term counts for more."""
        scores = np.zeros(len(self.ids))
        for term, weight in (terms if isinstance(terms, Mapping) else dict.fromkeys(terms, 1.0)).items():
            if (holders := self._holders.get(term)) is not None:
                scores[holders] += weight * np.log(1 + len(self.ids) / len(holders))
        return scores


_INDEXES: WeakKeyDictionary[Context, ItemIndex] = WeakKeyDictionary()


def item_index(context: Context) -> ItemIndex:
    """The index of a model's catalogue and graph, made once."""
    if context not in _INDEXES:
        _INDEXES[context] = ItemIndex(context)
    return _INDEXES[context]
