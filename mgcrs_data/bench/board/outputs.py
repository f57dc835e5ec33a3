"""One run's outputs for one task, as a reader sees them."""

import sys
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mgcrs_data.bench.board.labels import LABELS
from mgcrs_data.bench.scoring import ScoredAnswers
from mgcrs_data.corpus import Act
from mgcrs_data.metrics.tally import Floats, Summed
from mgcrs_data.tasks import Output, Sample, TaskName, TopicChoice, get_task
from mgcrs_data.tasks.moves import SimulatedExchange
from mgcrs_data.tasks.outputs import RANKING

_RANKED_SHOWN = 5


class Outputs(NamedTuple):
    """`texts`, and each metric's `scores`, go with `samples`. A score is NaN where its metric has none."""

    samples: list[Sample]
    texts: list[str]
    scores: dict[str, Floats]
    unsupported: dict[int, list[tuple[int, int]]]  # Spans of the texts that have any.
    exchanges: list[tuple[SimulatedExchange, str]]  # Each with what the judge expects.


def outputs_of(task: TaskName, scored: ScoredAnswers, item_names: Mapping[str, str]) -> Outputs:
    metrics = {name: scored.tally.get(name) for name in LABELS.tasks[task].by_turn}
    scores = {name: metric.per_example() for name, metric in metrics.items() if isinstance(metric, Summed)}
    if scored.exchanges:
        scores = {"any metric": np.fmin.reduce(list(scores.values()))} | scores
    return Outputs(
        [answer.sample for answer in scored.answers],
        # Runs say much the same, and a board holds all of them at once.
        [sys.intern(_shown(answer.output, answer.sample, item_names)) for answer in scored.answers],
        scores,
        {index: spans for index, spans in enumerate(scored.unsupported) if spans},
        [(one, scored.judge.expectation(one.move)) for one in scored.exchanges if scored.judge],
    )


def gold_text(sample: Sample) -> str:
    return _shown(sample.gold, sample, {item.id: item.name for item in sample.answer.items})


def _shown(output: Output, sample: Sample, item_names: Mapping[str, str]) -> str:
    match output:
        case None:
            return "(could not be parsed)"
        case SimulatedExchange():
            return output.reply or "(empty)"
        case Act():
            return " · ".join(filter(None, [output.type, output.topic, ", ".join(output.attributes)]))
        case TopicChoice():
            return ", ".join(output.chosen) or "(no topic)"
        case "" | ():
            return "(empty)"
        case str():
            return output
        case _ if get_task(sample.example.task).output is not RANKING:
            return ", ".join(output)
        case _:
            wanted = {item.id for item in sample.answer.items}
            shown = [
                f"{place}.\N{NO-BREAK SPACE}{item_names.get(item, item)}"
                for place, item in enumerate(output, 1)
                if place <= _RANKED_SHOWN or item in wanted
            ]
            return "  ".join(shown)
