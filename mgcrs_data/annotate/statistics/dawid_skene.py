"""Dawid and Skene's model (1979): who is reliable and what is true, estimated together by EM."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from mgcrs_data.metrics.tally import Floats, Integers

_ROUNDS, _SETTLED, _FLOOR = 100, 1e-6, 1e-10
# A wrong answer to an open question is taken to be one of about this many.
_WRONG_ANSWERS = 8
# The imagined votes that each estimate starts from. Without them, EM takes chance for skill where an item
# has two votes, and is sure of nine in ten of the splits between equally good people.
_PRIOR = 20.0


def posteriors[K: Hashable](
    ballots: Sequence[Mapping[str, K]], prior: float = _PRIOR
) -> list[dict[K, float]]:
    """For each item, how probable each label is. Each person has a confusion matrix.

    P(item is k) ∝ P(k) · ∏ P(a person says what they said | k), starting from the shares of the votes.
    """
    if not ballots:
        return []
    items, people, names = _coded(ballots)
    labels, said = _numbered([label for ballot in ballots for label in ballot.values()])
    belief = np.zeros((len(ballots), len(labels)))
    np.add.at(belief, (items, said), 1)
    belief /= belief.sum(axis=1, keepdims=True)
    imagined = _FLOOR + prior * (np.eye(len(labels)) + 1 / len(labels)) / 2
    for _ in range(_ROUNDS):
        confusion = np.tile(imagined, (len(names), 1, 1))  # Person, said, true.
        np.add.at(confusion, (people, said), belief[items])
        confusion /= confusion.sum(axis=1, keepdims=True)
        logs = np.tile(np.log(belief.sum(axis=0) + imagined.sum(axis=0)), (len(ballots), 1))
        np.add.at(logs, items, np.log(confusion[people, said]))
        before, belief = belief, np.exp(logs - logs.max(axis=1, keepdims=True))
        belief /= belief.sum(axis=1, keepdims=True)
        if np.abs(belief - before).max() < _SETTLED:
            break
    return [dict(zip(labels, row, strict=True)) for row in belief.tolist()]


def weights(ballots: Sequence[Mapping[str, Hashable]]) -> dict[str, float]:
    """The log-odds that each person's vote carries, in the one-coin form of the model.

    Topics are too many for a confusion matrix, so each person has one probability of being right.
    """
    if not ballots:
        return {}
    items, people, names = _coded(ballots)
    options, voted = _numbered([(n, label) for n, ballot in enumerate(ballots) for label in ballot.values()])
    owners = np.array([number for number, _ in options])
    weight: Floats = np.ones(len(names))
    for _ in range(_ROUNDS):
        odds = np.exp(np.bincount(voted, weight[people]))
        right = odds[voted] / np.bincount(owners, odds)[items]
        usual = (right.sum() + 1) / (len(right) + 2)
        accuracy = (np.bincount(people, right) + _PRIOR * usual) / (np.bincount(people) + _PRIOR)
        weight = np.log(_WRONG_ANSWERS * accuracy / (1 - accuracy)).clip(0)
    return dict(zip(names, weight.tolist(), strict=True))


def _coded(ballots: Sequence[Mapping[str, Hashable]]) -> tuple[Integers, Integers, list[str]]:
    """Each vote's item and person, and the people's names."""
    names, people = _numbered([name for ballot in ballots for name in ballot])
    return np.repeat(np.arange(len(ballots)), [len(ballot) for ballot in ballots]), people, names


def _numbered[K: Hashable](values: Sequence[K]) -> tuple[list[K], Integers]:
    numbers: dict[K, int] = {}
    codes = np.array([numbers.setdefault(value, len(numbers)) for value in values])
    return list(numbers), codes
