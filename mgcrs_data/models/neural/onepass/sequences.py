"""Samples as the layouts that the network learns from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mgcrs_data.models.act_labels import labels_of
from mgcrs_data.models.neural.batching import chunks
from mgcrs_data.models.neural.onepass.batching import (
    OutputVocabulary,
    SequenceBatch,
    TrainingSequence,
    collate,
)
from mgcrs_data.models.neural.onepass.layout import lay_out, stretches
from mgcrs_data.models.neural.onepass.pieces import PieceTokenizer
from mgcrs_data.tasks import Sample

TRAINING_TASKS: tuple[str, ...] = ("nlu", "dap", "nlg", "kbqa")
ACT_TASKS = ("nlu", "dap")
_SHORT, _PER_PACK = 80, 12


@dataclass(frozen=True)
class Pack:
    """What the trainer counts as one item: a dialogue, or as many KB-QA pairs as cost about the same."""

    sequences: list[TrainingSequence]

    def __len__(self) -> int:
        return sum(map(len, self.sequences))

    def shape(self) -> tuple[int, int]:
        return len(self.sequences), len(self)


def packs(laid_out: Sequence[TrainingSequence]) -> list[Pack]:
    def is_pair(sequence: TrainingSequence) -> bool:
        return len(sequence) < _SHORT and not sequence.labels

    pairs = chunks(sorted(filter(is_pair, laid_out), key=len), _PER_PACK)
    return [*(Pack([sequence]) for sequence in laid_out if not is_pair(sequence)), *map(Pack, pairs)]


def collate_packs(batch: Sequence[Pack], outputs: OutputVocabulary) -> SequenceBatch:
    return collate([sequence for pack in batch for sequence in pack.sequences], outputs)


def sequences(
    samples: Sequence[Sample], tokenizer: PieceTokenizer
) -> Iterator[tuple[TrainingSequence, list[int]]]:
    """A sequence per stretch of dialogue, and the indices of the samples that its replies come from."""
    for indices in stretches([sample.example for sample in samples]):
        labelled = [samples[index] for index in indices if samples[index].example.task in ACT_TASKS]
        spoken = [index for index in indices if samples[index].example.task not in ACT_TASKS]
        answers = {samples[index].example.turn: samples[index].answer for index in spoken}
        layout = lay_out(samples[indices[0]].example, tokenizer, answers)
        labels = [(layout.queries[s.example.turn, s.answer.speaker], labels_of(s)) for s in labelled]
        replies = [layout.targets[samples[index].example.turn] for index in spoken]
        yield TrainingSequence(layout, labels, replies), spoken
