"""Minimum Bayes risk selection: the reply that agrees most with the other candidates."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from math import fsum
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
    """The sound candidate with the highest weighted token F1 against them all; empty if none is sound."""
    if not any(reply.sound for reply in candidates):
        return ""
    columns: dict[CountedToken, int] = {}
    rows = [[columns.setdefault(token, len(columns)) for token in bag(reply.text)] for reply in candidates]
    has = np.zeros((len(rows), len(columns)), np.float32)
    for row, held in enumerate(rows):
        has[row, held] = 1
    lengths = has.sum(axis=1)
    agreement = (2 * has @ has.T / np.maximum(lengths + lengths[:, None], 1)) @ [r.weight for r in candidates]
    return max(zip(candidates, agreement.round(4), strict=True), key=lambda c: (c[0].sound, c[1]))[0].text


def best_expected_f1(candidates: Iterable[str], expected: Mapping[CountedToken, float]) -> str:
    """`expected` gives each token the probability that the gold reply has it. Empty with no candidate."""
    length = fsum(expected.values())

    def worth(text: str) -> float:
        return fsum(expected.get(token, 0) for token in bag(text)) / (len(bag(text)) + length + 1e-9)

    return max(sorted(candidates), key=worth, default="")
