"""Choosing the reply that agrees most with the other candidates."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from mgcrs_data.metrics.tokens import tokenize


def consensus(candidates: Sequence[str], eligible: Sequence[bool] | None = None) -> str:
    """The candidate with the highest mean token F1 against the rest. Those not `eligible` only vote."""
    if not candidates:
        return ""
    # Numbering a token's repeats turns the overlap of two multisets into a dot product.
    columns: dict[tuple[str, int], int] = {}
    rows = [
        [
            columns.setdefault((token, n), len(columns))
            for token, count in Counter(tokenize(text)).items()
            for n in range(count)
        ]
        for text in candidates
    ]
    has = np.zeros((len(rows), len(columns)), np.float32)
    for row, held in enumerate(rows):
        has[row, held] = 1
    lengths = has.sum(axis=1)
    agreement = (2 * has @ has.T / np.maximum(lengths + lengths[:, None], 1)).sum(axis=1)
    if eligible is not None and any(eligible):
        agreement[~np.array(eligible)] = -1
    return candidates[int(agreement.round(4).argmax())]
