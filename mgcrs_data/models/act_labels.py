"""The closed-set labels of a turn's acts, which a classifier can predict from the dialogue so far."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from math import log
from typing import Literal, cast

import numpy as np

from mgcrs_data.corpus import Act
from mgcrs_data.corpus.model import DialogueType
from mgcrs_data.models.history import move, previous_topic
from mgcrs_data.tasks import Example, Sample, topics_of

# A turn has one `plan` (the type and goal of each act, in order), one `move` (its topic is `none`, the
# `same` or `new`), any number of `attribute`s, and an `offer` if it recommends an item.
LabelKind = Literal["plan", "move", "attribute", "offer"]
ActLabel = tuple[LabelKind, tuple[str, ...]]
LabelProbs = dict[ActLabel, float]
EXCLUSIVE: tuple[LabelKind, ...] = ("plan", "move")
OFFER: ActLabel = ("offer", ())
_MOST_PER_KIND = 64


def labels_of(sample: Sample) -> list[ActLabel]:
    return act_labels(sample.answer.acts, sample.example) + [OFFER] * bool(sample.answer.items)


def act_labels(acts: tuple[Act, ...], example: Example) -> list[ActLabel]:
    """The plan, the move, then the attributes."""
    steps = dict.fromkeys((act.type, act.goal or "") for act in acts)
    topic = next(iter(topics_of(acts)), None)
    labels: list[ActLabel] = [
        ("plan", tuple(name for step in steps for name in step)),
        ("move", (move(topic, previous_topic(example)),)),
    ]
    return labels + [("attribute", (name,)) for name in dict.fromkeys(acts[0].attributes)]


def common_labels(samples: Iterable[Sample]) -> list[ActLabel]:
    """The commonest labels of each kind."""
    taken: Counter[LabelKind] = Counter()
    kept = []
    for label, _ in Counter(label for sample in samples for label in labels_of(sample)).most_common():
        taken[label[0]] += 1
        if taken[label[0]] <= _MOST_PER_KIND:
            kept.append(label)
    return kept


def to_probs(labels: Sequence[ActLabel], matrix: np.ndarray) -> list[LabelProbs]:
    """From a column per label, with the labels that exclude each other scaled to add up to 1."""
    for kind in EXCLUSIVE:
        columns = [index for index, label in enumerate(labels) if label[0] == kind]
        matrix[:, columns] /= matrix[:, columns].sum(axis=1, keepdims=True) + 1e-12
    return [dict(zip(labels, row, strict=True)) for row in matrix.tolist()]


def likeliest_steps(probs: LabelProbs) -> tuple[tuple[Act, ...], float]:
    """The likeliest plan of the likeliest type, as acts with no topic yet, and its probability."""
    plans = {names: probability for (kind, names), probability in probs.items() if kind == "plan"}
    types: defaultdict[str, float] = defaultdict(float)
    for names, probability in plans.items():
        types[names[0]] += probability
    if not plans:
        return (Act("chitchat"),), 0.0
    best = max(plans, key=lambda names: (types[names[0]], plans[names]))
    steps = zip(best[::2], best[1::2], strict=True)
    return tuple(Act(cast(DialogueType, type_), goal=goal or None) for type_, goal in steps), plans[best]


def completed(
    steps: Iterable[Act], topic: str | None, attributes: tuple[str, ...], topicless_goals: Collection[str]
) -> tuple[Act, ...]:
    return tuple(
        Act(act.type, None if act.goal_or_type in topicless_goals else topic, attributes, act.goal, "model")
        for act in steps
    )


def log_odds(probability: float) -> float:
    return log((probability + 1e-3) / (1 - probability + 1e-3))
