"""Cues from randomised trees. They see what a linear model cannot: this goal, at this hour, for this user."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from mgcrs_data.models.planning.cues import Beliefs, Cue, common_cues, cues_of, standing, to_beliefs
from mgcrs_data.models.sparse import Features, Space, words
from mgcrs_data.tasks import Example, Sample

_TREES, _LEAVES, _MOST_TURNS, _SHORT_VALUE = 100, 256, 4000, 6


class _Tree(Struct, array_like=True):
    """By node. A leaf's feature is negative, and a turn that has a node's feature takes its second branch."""

    features: list[int]
    branches: list[tuple[int, int]]
    shares: np.ndarray  # [nodes, cues]

    def leaf(self, present: set[int]) -> np.ndarray:
        node = 0
        while self.features[node] >= 0:
            node = self.branches[node][self.features[node] in present]
        return np.asarray(self.shares[node])


class Forest(Struct):
    cues: list[Cue]
    columns: dict[str, int]
    trees: list[_Tree]

    @classmethod
    def fit(cls, samples: Sequence[Sample], seed: int) -> Forest | None:
        from sklearn.ensemble import ExtraTreesRegressor

        samples = samples[:: len(samples) // _MOST_TURNS + 1]
        rows = [_features(sample.example) for sample in samples]
        cues, space = common_cues(samples), Space.fit(rows)
        if not space.columns:
            return None
        truth = [[cue in held for cue in cues] for held in map(cues_of, samples)]
        learner = ExtraTreesRegressor(_TREES, max_features=0.2, max_leaf_nodes=_LEAVES, random_state=seed)
        grown = (tree.tree_ for tree in learner.fit(space.matrix(rows).sign(), truth).estimators_)
        trees = [
            _Tree(
                tree.feature.tolist(),
                list(zip(tree.children_left.tolist(), tree.children_right.tolist(), strict=True)),
                tree.value[..., 0].astype(np.float32),
            )
            for tree in grown
        ]
        return cls(cues, space.columns, trees)

    def read(self, examples: Sequence[Example]) -> list[Beliefs]:
        shares = np.zeros((len(examples), len(self.cues)))
        for row, example in enumerate(examples):
            present = {self.columns[name] for name in _features(example) if name in self.columns}
            shares[row] = np.mean([tree.leaf(present) for tree in self.trees], axis=0)
        return to_beliefs(self.cues, shares)


def _features(example: Example) -> Features:
    """No utterance: the linear model and the network read those."""
    counts = Counter(entry.key for entry in example.profile)
    flags = [
        *standing(example),
        *(f"knowing {key}" for key in counts),
        *(f"knowing {min(count, 3)} of {key}" for key, count in counts.items()),
        *(f"{entry.key} is {entry.value}" for entry in example.profile if len(entry.value) < _SHORT_VALUE),
        *words(example.situation or "", "at "),
    ]
    return dict.fromkeys(flags, 1.0)
