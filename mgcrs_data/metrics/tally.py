"""A metric as statistics of each example and a formula of their sum, so that resampling is cheap."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]


class Summed(NamedTuple):
    """`formula` takes one row of summed `statistics` per resample, and gives NaN where it has no value."""

    statistics: NDArray[Any]  # One row per example: all 0 for one that the metric does not cover.
    formula: Callable[[Floats], Floats]

    def per_example(self) -> Floats:
        return self.formula(self.statistics.astype(float))


class Distinct(NamedTuple):
    """Distinct n-grams over all n-grams, which no sum of statistics gives."""

    grams: Integers
    examples: Integers  # The example that each n-gram is from.

    def value(self, chosen: Mask) -> float:
        grams = np.sort(self.grams[chosen[self.examples]])
        return (int(np.count_nonzero(np.diff(grams))) + 1) / len(grams) if len(grams) else 0.0


Tally = dict[str, Summed | Distinct]


def divide(above: ArrayLike, below: ArrayLike, undefined: float = 0.0) -> Floats:
    """The quotient, and `undefined` where it would divide by zero."""
    quotient = np.full(np.broadcast(above, below).shape, undefined)
    np.divide(np.asarray(above), np.asarray(below), out=quotient, where=np.asarray(below) != 0)
    return quotient


def mean(values: ArrayLike, covered: ArrayLike = True) -> Summed:
    """The mean of a score over the examples that it covers."""
    scores, counted = np.broadcast_arrays(np.asarray(values, float), np.asarray(covered, float))
    return Summed(np.column_stack([scores * counted, counted]), _ratio)


def share(hits: ArrayLike, totals: ArrayLike) -> Summed:
    """The hits of all examples over their totals."""
    return Summed(np.column_stack([hits, totals]), _ratio)


def perplexity(losses: ArrayLike, tokens: ArrayLike) -> Summed:
    """From each reply's summed negative log-likelihood and its number of tokens."""
    # Capped below what a float can hold, since JSON has no infinity.
    return Summed(np.column_stack([losses, tokens]), lambda sums: np.exp(np.minimum(_ratio(sums), 300)))


def _ratio(sums: Floats) -> Floats:
    return divide(sums[:, 0], sums[:, 1], np.nan)
