"""Samples as the layouts that the network learns from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mgcrs_data.models.neural.batching import chunks
from mgcrs_data.models.onepass.batching import Batch, Lesson, Outputs, collate
from mgcrs_data.models.onepass.layout import lay_out, stretches
from mgcrs_data.models.onepass.pieces import Speller
from mgcrs_data.models.planning.cues import cues_of
from mgcrs_data.tasks import Sample, Task

LEARNED_TASKS: tuple[Task, ...] = ("nlu", "dap", "nlg", "kbqa")
CUED_TASKS = ("nlu", "dap")
_SHORT, _PER_PACK = 80, 12


@dataclass(frozen=True)
class Pack:
    """What the trainer counts as one item: a dialogue, or as many KB-QA pairs as cost about the same."""

    lessons: list[Lesson]

    def __len__(self) -> int:
        return sum(map(len, self.lessons))

    def shape(self) -> tuple[int, int]:
        return len(self.lessons), len(self)


def packs(taught: Sequence[Lesson]) -> list[Pack]:
    def is_pair(lesson: Lesson) -> bool:
        return len(lesson) < _SHORT and not lesson.cues

    pairs = chunks(sorted(filter(is_pair, taught), key=len), _PER_PACK)
    return [*(Pack([lesson]) for lesson in taught if not is_pair(lesson)), *map(Pack, pairs)]


def collate_packs(batch: Sequence[Pack], outputs: Outputs) -> Batch:
    return collate([lesson for pack in batch for lesson in pack.lessons], outputs)


def lessons(samples: Sequence[Sample], speller: Speller) -> Iterator[tuple[Lesson, list[int]]]:
    """A lesson per stretch of dialogue, and the indices of the samples that its replies come from."""
    for indices in stretches([sample.example for sample in samples]):
        cued = [samples[index] for index in indices if samples[index].example.task in CUED_TASKS]
        spoken = [index for index in indices if samples[index].example.task not in CUED_TASKS]
        answers = {samples[index].example.turn: samples[index].answer for index in spoken}
        layout = lay_out(samples[indices[0]].example, speller, answers)
        cues = [(layout.queries[s.example.turn, s.answer.speaker], cues_of(s)) for s in cued]
        yield Lesson(layout, cues, [layout.targets[samples[index].example.turn] for index in spoken]), spoken
