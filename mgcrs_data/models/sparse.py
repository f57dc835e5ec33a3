"""TF-IDF features and linear models over them, in a form that can be stored as data."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import chain, pairwise, repeat

import numpy as np
from msgspec import Struct
from scipy.sparse import csr_matrix, diags
from scipy.special import expit

from mgcrs_data.metrics.tokens import tokenize
from mgcrs_data.models.base import Positive, Settings

Features = dict[str, float]
_MOST_FEATURES = 100_000


@lru_cache(maxsize=4096)
def words(text: str, prefix: str, weight: float = 1.0) -> Features:
    """A text's tokens and token pairs as a vector of length `weight`. Callers must not change it."""
    tokens = tokenize(text)
    grams = dict.fromkeys([*tokens, *map(" ".join, pairwise(["^", *tokens, "$"]))])
    return dict.fromkeys((prefix + gram for gram in grams), weight / len(grams) ** 0.5)


class TfIdf(Struct):
    """The features that occur at least twice in training, weighted by inverse document frequency.

    Saved models know a feature by its name, so renaming one needs a migration.
    """

    columns: dict[str, int]
    idf: np.ndarray

    @classmethod
    def fit(cls, rows: Sequence[Features]) -> TfIdf:
        counts = Counter(chain.from_iterable(rows)).most_common(_MOST_FEATURES)
        kept = [(name, count) for name, count in counts if count > 1 or len(rows) < 50]
        idf = 1 + np.log((1 + len(rows)) / (1 + np.array([count for _, count in kept], np.float32)))
        return cls({name: i for i, (name, _) in enumerate(kept)}, idf / idf.mean() if kept else idf)

    def matrix(self, rows: Sequence[Features]) -> csr_matrix:
        # Unknown features gather in one more column, which is then cut off.
        width = len(self.columns)
        columns = np.fromiter(map(self.columns.get, chain.from_iterable(rows), repeat(width)), np.int32)
        values = np.fromiter(chain.from_iterable(row.values() for row in rows), np.float32)
        ends = np.cumsum([0, *map(len, rows)])
        weighted = values * np.append(self.idf, np.float32(0))[columns]
        return csr_matrix((weighted, columns, ends), shape=(len(rows), width + 1))[:, :width]


class Logistic(Struct):
    """One logistic regression per output."""

    weights: np.ndarray
    biases: np.ndarray

    @classmethod
    def fit(cls, matrix: csr_matrix, positives: Sequence[Collection[int]], strength: float) -> Logistic:
        """`positives` has, for each output, the rows where it is true."""
        from sklearn.linear_model import LogisticRegression

        rows, width = matrix.shape
        matrix = matrix.astype(np.float64)
        model = cls(np.zeros((width, len(positives)), np.float32), np.zeros(len(positives), np.float32))
        for output, true_rows in enumerate(positives):
            if not 0 < len(true_rows) < rows or not width:
                model.biases[output] = np.log((len(true_rows) + 0.1) / (rows - len(true_rows) + 0.1))
                continue
            truth = np.zeros(rows, bool)
            truth[list(true_rows)] = True
            # The loss is a mean, so a rare class has a small gradient and would stop at a fixed tolerance.
            tolerance = 1e-3 * min(truth.mean(), 1 - truth.mean())
            fitted = LogisticRegression(alpha=1 / strength, tol=tolerance, max_iter=1000).fit(matrix, truth)
            model.weights[:, output], model.biases[output] = fitted.coef_[0], fitted.intercept_[0]
        return model

    def probabilities(self, matrix: csr_matrix) -> np.ndarray:
        return np.asarray(expit(matrix @ self.weights + self.biases))


class RankerSettings(Settings, frozen=True, kw_only=True):
    ranker_strength: Positive = 3.0  # The inverse of the L2 penalty.


class CandidateRanker(Struct):
    """Gives each of a turn's candidates the probability that it is right."""

    space: TfIdf
    model: Logistic

    @classmethod
    def fit(
        cls,
        candidates: Sequence[dict[str, Features]],
        right: Sequence[Collection[str]],
        settings: RankerSettings,
    ) -> CandidateRanker:
        rows = [features for turn in candidates for features in turn.values()]
        truth = (name in names for turn, names in zip(candidates, right, strict=True) for name in turn)
        space = TfIdf.fit(rows)
        positives = [row for row, true in enumerate(truth) if true]
        return cls(space, Logistic.fit(space.matrix(rows), [positives], settings.ranker_strength))

    def rank(self, candidates: Sequence[dict[str, Features]]) -> list[dict[str, float]]:
        """For each turn, its candidates from the likeliest down."""
        rows = [features for turn in candidates for features in turn.values()]
        scores = iter(self.model.probabilities(self.space.matrix(rows))[:, 0].tolist())
        return [
            dict(sorted(((name, next(scores)) for name in turn), key=lambda c: -c[1])) for turn in candidates
        ]


def unit_vectors(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))


def unit_rows(matrix: csr_matrix) -> csr_matrix:
    return diags(1 / np.sqrt(matrix.multiply(matrix).sum(axis=1).A1 + 1e-9)) @ matrix


def largest(scores: np.ndarray, count: int) -> np.ndarray:
    """The indices of the `count` largest scores, largest first. Ties keep their order."""
    top = np.arange(len(scores))
    if count < len(scores):
        top = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return top[np.argsort(-scores[top], kind="stable")[:count]]
