"""Cohen's kappa and Krippendorff's alpha. Each is 1 - observed disagreement / that expected by chance."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import permutations
from typing import Any, Literal

import numpy as np

from mgcrs_data.metrics.tally import Floats

# Nominal values are equal or not, ordinal ones are integers, and sets have Jaccard's distance.
Scale = Literal["nominal", "ordinal", "set"]


def kappa(pairs: Sequence[tuple[Any, Any]], scale: Scale = "nominal") -> float | None:
    """Cohen's kappa of two people; on the other scales, weighted. An ordinal one has linear weights."""
    first, second = Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
    values = list(first | second)
    distances = _Distances(values, scale, lambda: np.abs(np.subtract.outer(values, values)))
    return _corrected(distances.of(Counter(pairs)), distances.between(first, second) / max(len(pairs), 1))


def alpha(units: Sequence[Sequence[Any]], scale: Scale = "nominal") -> float | None:
    """Krippendorff's alpha. A unit holds the values that any number of people gave to one item."""
    coincidences: dict[tuple[Any, Any], float] = {}
    counts = Counter(value for unit in units if len(unit) > 1 for value in unit)
    for unit in units:
        for pair in permutations(unit, 2):
            coincidences[pair] = coincidences.get(pair, 0) + 1 / (len(unit) - 1)
    values = sorted(counts) if scale == "ordinal" else list(counts)
    sizes = np.array([counts[value] for value in values])
    ranks = sizes.cumsum() - sizes / 2
    distances = _Distances(values, scale, lambda: np.subtract.outer(ranks, ranks) ** 2)
    expected = distances.between(counts, counts) / max(counts.total() - 1, 1)
    return _corrected(distances.of(coincidences), expected)


def _corrected(observed: float, expected: float) -> float | None:
    """Undefined where everyone always gives the same value."""
    return 1 - observed / expected if expected > 1e-9 else None


class _Distances:
    """Held as sparse similarities, since most of a graph's thousands of topics have nothing in common."""

    def __init__(self, values: Sequence[Any], scale: Scale, ordinal: Callable[[], Floats]) -> None:
        from scipy import sparse  # Here, since it would add a quarter of a second to every push and pull.

        self._index = {value: number for number, value in enumerate(values)}
        if scale == "nominal" or not values:
            self._alike = sparse.eye_array(len(values), format="csr")
        elif scale == "ordinal":
            self._alike = sparse.csr_array(1.0 - ordinal())
        else:
            self._alike = _jaccard(values)

    def of(self, pairs: Mapping[tuple[Any, Any], float]) -> float:
        """The summed distance of some pairs, each as often as it occurs."""
        at = self._index
        return sum(n * (1 - float(self._alike[at[a], at[b]])) for (a, b), n in pairs.items() if a != b)

    def between(self, first: Counter[Any], second: Counter[Any]) -> float:
        """The summed distance from each of the first values to each of the second."""
        left = np.array([first[value] for value in self._index], float)
        right = np.array([second[value] for value in self._index], float)
        return float(left.sum() * right.sum() - left @ (self._alike @ right))


def _jaccard(sets: Sequence[frozenset[Any]]) -> Any:
    from scipy import sparse

    columns: dict[object, int] = {}
    # The empty set gets a member of its own, which makes it equal to itself and unlike any other.
    cells = [
        (row, columns.setdefault(one, len(columns))) for row, own in enumerate(sets) for one in own or [None]
    ]
    members = sparse.csr_array((np.ones(len(cells)), tuple(np.array(cells).T)))
    shared, sizes = (members @ members.T).tocoo(), members.sum(axis=1)
    shared.data /= sizes[shared.row] + sizes[shared.col] - shared.data
    return shared.tocsr()
