"""Minimum Bayes risk selection: the reply that agrees most with the other candidates."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mgcrs_data.metrics.tokens import tokenize

# A token and which of its repeats it is. So numbered, what two texts share is a set.
CountedToken = tuple[str, int]
Bag = frozenset[CountedToken]


@lru_cache(maxsize=16384)
def bag(text: str) -> Bag:
    return frozenset((token, n) for token, count in Counter(tokenize(text)).items() for n in range(count))


class Reply(NamedTuple):
    """A candidate. One that keeps an entity or a fact of another dialogue is not sound, and only votes."""

    text: str
    weight: float = 1.0
    sound: bool = True


def mbr_select(candidates: Sequence[Reply]) -> str:
    """The candidate with the highest weighted token F1 against them all."""
    if not candidates:
        return ""
    columns: dict[CountedToken, int] = {}
    rows = [[columns.setdefault(token, len(columns)) for token in bag(reply.text)] for reply in candidates]
    has = np.zeros((len(rows), len(columns)), np.float32)
    for row, held in enumerate(rows):
        has[row, held] = 1
    lengths = has.sum(axis=1)
    agreement = (2 * has @ has.T / np.maximum(lengths + lengths[:, None], 1)) @ [r.weight for r in candidates]
    return max(zip(candidates, agreement.round(4), strict=True), key=lambda c: (c[0].sound, c[1]))[0].text
