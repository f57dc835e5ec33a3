"""Choosing the reply that agrees most with the other candidates."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mgcrs_data.metrics.tokens import tokenize


class Reply(NamedTuple):
    """A candidate. One that keeps an entity or a fact of another dialogue is not sound, and only votes."""

    text: str
    weight: float = 1.0
    sound: bool = True


def consensus(candidates: Sequence[Reply]) -> str:
    """The candidate with the highest weighted token F1 against them all."""
    if not candidates:
        return ""
    # Numbering a token's repeats turns the overlap of two multisets into a dot product.
    columns: dict[tuple[str, int], int] = {}
    counted = (Counter(tokenize(reply.text)).items() for reply in candidates)
    rows = [
        [columns.setdefault((t, n), len(columns)) for t, count in row for n in range(count)]
        for row in counted
    ]
    has = np.zeros((len(rows), len(columns)), np.float32)
    for row, held in enumerate(rows):
        has[row, held] = 1
    lengths = has.sum(axis=1)
    agreement = (2 * has @ has.T / np.maximum(lengths + lengths[:, None], 1)) @ [r.weight for r in candidates]
    return max(zip(candidates, agreement.round(4), strict=True), key=lambda c: (c[0].sound, c[1]))[0].text
