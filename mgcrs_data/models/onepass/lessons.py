"""Samples as the layouts that the network learns from."""

from collections.abc import Iterator, Sequence

from mgcrs_data.models.onepass.batching import Lesson
from mgcrs_data.models.onepass.layout import lay_out, stretches
from mgcrs_data.models.onepass.pieces import Speller
from mgcrs_data.models.planning.cues import cues_of
from mgcrs_data.tasks import Sample, Task

LEARNED_TASKS: tuple[Task, ...] = ("nlu", "dap", "nlg", "kbqa")
CUED_TASKS = ("nlu", "dap")


def lessons(samples: Sequence[Sample], speller: Speller) -> Iterator[tuple[Lesson, list[int]]]:
    """A lesson per stretch of dialogue, and the indices of the samples that its replies come from."""
    for indices in stretches([sample.example for sample in samples]):
        latest = samples[indices[0]]
        layout = lay_out(latest.example, speller, latest.answer)
        cued = [samples[index] for index in indices if samples[index].example.task in CUED_TASKS]
        spoken = [index for index in indices if samples[index].example.task not in CUED_TASKS]
        cues = [(layout.queries[s.example.turn, s.answer.speaker], cues_of(s)) for s in cued]
        yield Lesson(layout, cues, [layout.targets[samples[index].example.turn] for index in spoken]), spoken
