"""Scores of a ranking of items."""

from collections.abc import Hashable, Sequence

import numpy as np

from mgcrs_data.metrics.tally import Tally, divide, mean

DEPTH = 50  # No score looks further down a ranking.


def items(rankings: Sequence[Sequence[Hashable]], golds: Sequence[Sequence[Hashable]]) -> Tally:
    """NDCG, the reciprocal rank of the first hit, and recall. A repeated item earns nothing again."""
    hits = np.zeros((len(golds), DEPTH), bool)
    for example, (ranking, gold) in enumerate(zip(rankings, golds, strict=True)):
        top = ranking[:DEPTH]
        hits[example, [top.index(item) for item in gold if item in top]] = True
    wanted = np.array([len(set(gold)) for gold in golds], int)
    ranks = np.arange(1, DEPTH + 1)
    gains = 1 / np.log2(ranks + 1)
    ideal = ranks <= wanted[:, None]
    tally: Tally = {}
    for k in (10, 50):
        gained, best = (hits * gains)[:, :k].sum(axis=1), (ideal * gains)[:, :k].sum(axis=1)
        tally[f"ndcg{k}"] = mean(divide(gained, best))
    for k in (10, 50):
        tally[f"mrr{k}"] = mean((hits / ranks)[:, :k].max(axis=1))
    for k in (1, 10, 50):
        tally[f"recall{k}"] = mean(divide(hits[:, :k].sum(axis=1), wanted))
    return tally
