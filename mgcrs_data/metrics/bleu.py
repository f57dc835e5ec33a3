"""The two things that the field calls BLEU."""

from collections.abc import Callable

import numpy as np

from mgcrs_data.metrics.overlap import Overlap
from mgcrs_data.metrics.tally import Floats, Integers, Summed, divide, mean

Bleu = Callable[[Overlap, int], Summed]


def corpus_bleu(counts: Overlap, order: int) -> Summed:
    """The geometric mean of the whole output's n-gram precisions up to `order`, times the brevity penalty."""
    shared = [counts.unigrams, counts.bigrams][:order]
    written = [np.maximum(counts.output_length - n, 0) for n in range(order)]

    def formula(sums: Floats) -> Floats:
        expected, hits, totals = sums[:, 0], sums[:, 1 : 1 + order], sums[:, 1 + order :]
        bleu = divide(hits, totals).prod(axis=1) ** (1 / order) * _brevity(totals[:, 0], expected)
        return np.where(totals[:, 0] + expected > 0, bleu, np.nan)

    return Summed(np.column_stack([counts.reference_length, *shared, *written]), formula)


def swapped_sentence_bleu(counts: Overlap, order: int) -> Summed:
    """The mean over pairs of one order's precision times the brevity penalty, the sides swapped."""
    shared = counts.unigrams if order == 1 else counts.bigrams
    precision = divide(shared, np.maximum(counts.reference_length - order + 1, 0))
    return mean(precision * _brevity(counts.reference_length, counts.output_length))


def _brevity(written: Floats | Integers, expected: Floats | Integers) -> Floats:
    return np.exp(np.minimum(0, 1 - divide(expected, written, np.inf)))
