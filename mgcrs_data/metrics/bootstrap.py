"""Intervals and paired tests, from a seeded bootstrap over dialogues."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from threadpoolctl import ThreadpoolController

from mgcrs_data.metrics.tally import Distinct, Floats, Integers, Mask, Summed, Tally

RESAMPLES = 1000
ALPHA = 0.05
_ROWS_AT_ONCE = 40  # Enough for a quick matrix product.
_DRAWS_AT_ONCE = 2**16  # Few enough to stay in the processor's cache.
_MOST_KEPT = 256  # Dialogues, which is 2 MB of resamples.
_THREADS = ThreadpoolController()


class Score(Struct, frozen=True):
    """A value and its 95% interval. Dist has no interval, and neither has a score of one dialogue.

    `n` counts the examples that the metric covers.
    """

    value: float
    low: float | None = None
    high: float | None = None
    n: int | None = None


class Estimate(NamedTuple):
    """A value, and what it is in each resample. Estimates over the same dialogues share their resamples."""

    value: float
    resampled: Floats | None
    n: int | None = None

    def score(self) -> Score:
        return Score(self.value, *_interval(self.resampled), self.n)


class Difference(Struct, frozen=True):
    """`second` minus `first`, with its 95% interval and two-sided p-value."""

    first: float
    second: float
    difference: float
    low: float | None
    high: float | None
    p: float | None

    @property
    def significant(self) -> bool:
        return self.p is not None and self.p < ALPHA


def estimate(tally: Tally, dialogues: Integers, chosen: Mask | None = None) -> dict[str, Estimate]:
    """Each metric that has a value on the chosen examples. `dialogues` numbers each example's dialogue."""
    chosen = np.ones(len(dialogues), bool) if chosen is None else chosen
    rows = np.flatnonzero(chosen)
    if not len(rows):
        return {}
    rows = rows[np.argsort(dialogues[rows], kind="stable")]
    starts = np.flatnonzero(np.diff(dialogues[rows], prepend=-1))
    summed = {name: metric for name, metric in tally.items() if isinstance(metric, Summed)}
    parts = [np.add.reduceat(metric.statistics[rows], starts, dtype=float) for metric in summed.values()]
    by_dialogue = np.hstack(parts)
    # These products are too small for threads: on a busy machine, waiting for them takes ten times as long.
    with _THREADS.limit(limits=1, user_api="blas"):
        draw = _kept if len(starts) <= _MOST_KEPT else _resamples
        resampled = [counts @ by_dialogue for counts in draw(len(starts))]
    sums = np.vstack([by_dialogue.sum(axis=0), *resampled])  # The first row is the data as it is.
    edges = np.cumsum([part.shape[1] for part in parts])[:-1]
    columns = dict(zip(summed, np.hsplit(sums, edges), strict=True))
    estimates = {}
    for name, metric in tally.items():
        if isinstance(metric, Distinct):
            estimates[name] = Estimate(metric.value(chosen), None, len(rows))
        elif not np.isnan((values := metric.formula(columns[name]))[0]):
            covered = int(metric.statistics[rows].any(axis=1).sum())
            estimates[name] = Estimate(float(values[0]), values[1:] if len(starts) > 1 else None, covered)
    return estimates


def difference(first: Estimate, second: Estimate) -> Difference:
    """The paired comparison of two estimates over the same dialogues."""
    gap = second.value - first.value
    if first.resampled is None or second.resampled is None:
        return Difference(first.value, second.value, gap, None, None, None)
    gaps = (second.resampled - first.resampled).round(12)  # Rounding error must not break a tie.
    gaps = gaps[~np.isnan(gaps)]
    # Counting the data itself keeps p above 0, which no finite number of resamples can show.
    tail = (min(int((gaps <= 0).sum()), int((gaps >= 0).sum())) + 1) / (len(gaps) + 1)
    return Difference(first.value, second.value, gap, *_interval(gaps), min(1.0, 2 * tail))


def mean_over_seeds(estimates: Sequence[Estimate]) -> Estimate:
    """The mean of one system's runs. Its resamples draw seeds too, so that a lucky seed wins nothing."""
    value = float(np.mean([one.value for one in estimates]))
    resampled = [one.resampled for one in estimates if one.resampled is not None]
    sizes = [one.n for one in estimates if one.n is not None]
    n = round(sum(sizes) / len(sizes)) if sizes else None
    if len(resampled) < len(estimates):
        return Estimate(value, None, n)
    counts = np.vstack(list(_resamples(len(estimates), seed=1)))
    return Estimate(value, (counts * np.column_stack(resampled)).sum(axis=1) / len(estimates), n)


@lru_cache(maxsize=32)
def _kept(units: int) -> list[Floats]:
    """Slices and runs ask for the same few numbers of dialogues again and again."""
    return list(_resamples(units))


def _resamples(units: int, seed: int = 0) -> Iterator[Floats]:
    """How often each unit is drawn in each resample, some rows at a time."""
    # NumPy keeps a bit generator's raw stream the same in every release, and makes no such promise for
    # `Generator.integers`. Stored intervals can therefore be recomputed.
    bits = np.random.PCG64(seed)
    step = max(1, _DRAWS_AT_ONCE // units)
    for start in range(0, RESAMPLES, _ROWS_AT_ONCE):
        counts = np.empty((min(_ROWS_AT_ONCE, RESAMPLES - start), units))
        for rows in (counts[first : first + step] for first in range(0, len(counts), step)):
            words = bits.random_raw((len(rows), (units + 1) // 2)).astype("<u8", copy=False).view("<u4")
            drawn = np.multiply(words[:, :units], units, dtype=np.int64)
            drawn >>= 32
            drawn[1:] += np.arange(1, len(rows))[:, None] * units
            rows[:] = np.bincount(drawn.ravel(), minlength=rows.size).reshape(rows.shape)
        yield counts


def _interval(values: Floats | None) -> tuple[float | None, float | None]:
    if values is None or not len(values := np.sort(values[~np.isnan(values)])):
        return None, None
    cut = int(len(values) * ALPHA / 2)
    return float(values[cut]), float(values[-1 - cut])
