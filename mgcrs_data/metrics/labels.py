"""Scores of types, goals, topics and attributes. An output of None is wrong whatever the gold is."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from mgcrs_data.metrics.bleu import corpus_bleu
from mgcrs_data.metrics.overlap import overlap
from mgcrs_data.metrics.protocols import Protocol
from mgcrs_data.metrics.tally import Floats, Summed, Tally, divide, mean
from mgcrs_data.metrics.text import f_score
from mgcrs_data.metrics.tokens import tokenize

Labels = Sequence[str]
# Labels are compared in lower case, so no real one equals these.
_UNPARSED, _NO_TOPIC = "UNPARSED", "NONE"


@lru_cache(2**16)
def _spelling(label: str) -> str:
    return " ".join(tokenize(label))


def _spelled(labels: Iterable[str] | None) -> list[str]:
    """Labels without their differences of case, width and spacing. A blank one is no label."""
    return [_UNPARSED] if labels is None else list(filter(None, map(_spelling, labels)))


def _set_sizes(outputs: Iterable[list[str]], golds: Iterable[list[str]]) -> Floats:
    """Three rows: how many labels each example has in both, in the output, and in the gold."""
    pairs = zip(map(set, outputs), map(set, golds), strict=True)
    return np.array([(len(a & b), len(a), len(b)) for a, b in pairs], float).reshape(-1, 3).T


def main_topics(outputs: Sequence[Labels | None], golds: Sequence[Labels], protocol: Protocol) -> Tally:
    """`topic_acc`, from one topic or none a turn."""
    shared, given, wanted = _set_sizes(map(_spelled, outputs), map(_spelled, golds))
    covered = protocol.empty_topic_is_correct or given + wanted > 0
    return {"topic_acc": mean(2 * shared == given + wanted, covered)}


def attributes(outputs: Sequence[Labels | None], golds: Sequence[Labels]) -> Tally:
    """`attr_f1` compares sets of names; BLEU and ROUGE-L compare the tokens of the sorted names."""
    ours, theirs = ([sorted(set(_spelled(names))) for names in side] for side in (outputs, golds))
    shared, given, wanted = _set_sizes(ours, theirs)
    covered = given + wanted > 0
    counts, _ = overlap(list(map(" ".join, ours)), list(map(" ".join, theirs)), str.split)
    return {
        "attr_f1": mean(divide(2 * shared, given + wanted), covered),
        "attr_bleu1": corpus_bleu(counts, 1),
        "attr_bleu2": corpus_bleu(counts, 2),
        "attr_rouge_l": mean(f_score(counts.subsequence, counts), covered),
    }


def goals(outputs: Sequence[Labels | None], golds: Sequence[Labels], protocol: Protocol) -> Tally:
    """`accuracy` of the whole set, and macro `precision`, `recall` and `f1`."""
    ours, theirs = [_spelled(labels or ()) for labels in outputs], list(map(_spelled, golds))
    shared, given, wanted = _set_sizes(ours, theirs)
    parsed = np.array([labels is not None for labels in outputs], bool)
    counted = theirs + ours if protocol.goal_classes == "seen" else theirs
    classes = {name: index for index, name in enumerate(sorted({name for row in counted for name in row}))}
    marks = np.zeros((len(golds), 3, len(classes)), bool)
    for side, rows in enumerate((ours, theirs), 1):
        for example, row in enumerate(rows):
            marks[example, side, [classes[name] for name in row if name in classes]] = True
    marks[:, 0] = marks[:, 1] & marks[:, 2]

    def macro(of_output: int, of_gold: int) -> Summed:
        def formula(sums: Floats) -> Floats:
            right, said, gold = np.hsplit(sums, 3)
            scores = divide((of_output + of_gold) * right, of_output * said + of_gold * gold)
            averaged = {"gold": gold, "seen": gold + said, "scoring": right}[protocol.goal_classes]
            return divide(scores.sum(axis=1), np.count_nonzero(averaged, axis=1))

        return Summed(marks.reshape(len(golds), 3 * len(classes)), formula)

    accuracy = mean(parsed & (2 * shared == given + wanted))
    return {"accuracy": accuracy, "precision": macro(1, 0), "recall": macro(0, 1), "f1": macro(1, 1)}


def topics(
    chosen: Sequence[Labels | None], ranked: Sequence[Labels], golds: Sequence[Labels], protocol: Protocol
) -> Tally:
    """`precision`, `recall` and `f1` of the chosen topics, as means over turns, and hits of the ranking."""
    ours, theirs = list(map(_spelled, chosen)), list(map(_spelled, golds))
    rankings = [list(map(_spelling, ranking[:5])) for ranking in ranked]
    if protocol.empty_topic_is_correct:
        # "No topic" is then a label like any other, and choosing it ranks it first.
        rankings = [rest if said else [_NO_TOPIC, *rest] for said, rest in zip(ours, rankings, strict=True)]
        ours, theirs = ([labels or [_NO_TOPIC] for labels in side] for side in (ours, theirs))
    shared, given, wanted = _set_sizes(ours, theirs)
    covered = given + wanted > 0
    tally: Tally = {
        "precision": mean(divide(shared, given), covered),
        "recall": mean(divide(shared, wanted), covered),
        "f1": mean(divide(2 * shared, given + wanted), covered),
    }
    for depth in (1, 3, 5):
        hits = _set_sizes((ranking[:depth] for ranking in rankings), theirs)[0]
        tally[f"hit{depth}"] = mean(hits > 0, wanted > 0)
    return tally
