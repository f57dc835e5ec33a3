"""Extremely randomised trees. They see what a linear model cannot: this goal, at this hour, for this user."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from mgcrs_data.models.act_labels import ActLabel, LabelProbs, common_labels, labels_of, to_probs
from mgcrs_data.models.base import thinned
from mgcrs_data.models.history import state_features
from mgcrs_data.models.sparse import Features, TfIdf, words
from mgcrs_data.tasks import Example, Sample

_MOST_TURNS, _SHORT_VALUE = 4000, 6


class _Tree(Struct, array_like=True):
    """By node. A leaf's feature is negative, and a turn that has a node's feature takes its second branch."""

    features: list[int]
    branches: list[tuple[int, int]]
    shares: np.ndarray  # [nodes, labels]

    def leaf(self, present: set[int]) -> np.ndarray:
        node = 0
        while self.features[node] >= 0:
            node = self.branches[node][self.features[node] in present]
        return np.asarray(self.shares[node])


class ExtraTrees(Struct):
    labels: list[ActLabel]
    columns: dict[str, int]
    trees: list[_Tree]

    @classmethod
    def fit(cls, samples: Sequence[Sample], count: int, leaves: int, seed: int) -> ExtraTrees | None:
        from sklearn.ensemble import ExtraTreesRegressor

        samples = thinned(samples, _MOST_TURNS)
        rows = [_features(sample.example) for sample in samples]
        labels, space = common_labels(samples), TfIdf.fit(rows)
        if not space.columns:
            return None
        truth = [[label in held for label in labels] for held in map(labels_of, samples)]
        learner = ExtraTreesRegressor(
            count, max_features=0.2, max_leaf_nodes=max(leaves, 2), random_state=seed
        )
        grown = (tree.tree_ for tree in learner.fit(space.matrix(rows).sign(), truth).estimators_)
        trees = [
            _Tree(
                tree.feature.tolist(),
                list(zip(tree.children_left.tolist(), tree.children_right.tolist(), strict=True)),
                tree.value[..., 0].astype(np.float32),
            )
            for tree in grown
        ]
        return cls(labels, space.columns, trees)

    def predict(self, examples: Sequence[Example]) -> list[LabelProbs]:
        shares = np.zeros((len(examples), len(self.labels)))
        for row, example in enumerate(examples):
            present = {self.columns[name] for name in _features(example) if name in self.columns}
            shares[row] = np.mean([tree.leaf(present) for tree in self.trees], axis=0)
        return to_probs(self.labels, shares)


def _features(example: Example) -> Features:
    """No utterance: the linear model and the network read those."""
    counts = Counter(entry.key for entry in example.profile)
    flags = [
        *state_features(example),
        *(f"knowing {key}" for key in counts),
        *(f"knowing {min(count, 3)} of {key}" for key, count in counts.items()),
        *(f"{entry.key} is {entry.value}" for entry in example.profile if len(entry.value) < _SHORT_VALUE),
        *words(example.situation or "", "at "),
    ]
    return dict.fromkeys(flags, 1.0)
