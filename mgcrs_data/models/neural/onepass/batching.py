"""Layouts as tensors."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import torch
from msgspec import Struct
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from mgcrs_data.models.act_labels import ActLabel
from mgcrs_data.models.neural.onepass.layout import LONGEST_REPLY, DialogueLayout, Query, Target
from mgcrs_data.models.neural.onepass.pieces import PLACEHOLDERS, Piece, PieceTokenizer

UNKNOWN, END = 0, 1
_MOST_WORDS = 12_000


@dataclass(frozen=True)
class TrainingSequence:
    """A layout with the turns that are learned from."""

    layout: DialogueLayout
    labels: list[tuple[Query, list[ActLabel]]]
    replies: list[Target]

    def __len__(self) -> int:
        return len(self.layout)


class OutputVocabulary(Struct, dict=True):
    """The network's labels, and the pieces that it can generate. It copies any other piece."""

    labels: list[ActLabel]
    words: list[Piece]
    counts: list[int]
    longest: int  # Few training replies have more pieces.

    @classmethod
    def fit(
        cls, labels: list[ActLabel], sequences: Sequence[TrainingSequence], tokenizer: PieceTokenizer
    ) -> OutputVocabulary:
        seen = Counter(
            piece for sequence in sequences for reply in sequence.replies for piece in reply.pieces
        )
        fixed = [
            tokenizer.special("unknown"),
            tokenizer.special("end"),
            *map(tokenizer.placeholder, PLACEHOLDERS),
        ]
        repeated = (piece for piece, count in seen.most_common(_MOST_WORDS) if count > 1)
        words = list({piece.text: piece for piece in (*fixed, *repeated)}.values())
        lengths = sorted(len(reply.pieces) for sequence in sequences for reply in sequence.replies)
        longest = lengths[int(0.95 * len(lengths))] if lengths else 0
        return cls(labels, words, [seen[piece] + 1 for piece in words], min(longest + 4, LONGEST_REPLY))

    @cached_property
    def word_numbers(self) -> dict[str, int]:
        return {piece.text: number for number, piece in enumerate(self.words)}


class PieceNumbering:
    """Numbers spellings: the output words, then whatever else is met, so that copies can be compared."""

    def __init__(self, outputs: OutputVocabulary) -> None:
        self.pieces = list(outputs.words)
        self._numbers = dict(outputs.word_numbers)

    def __call__(self, pieces: Iterable[Piece]) -> list[int]:
        numbers = []
        for piece in pieces:
            numbers.append(self._numbers.setdefault(piece.text, len(self.pieces)))
            if numbers[-1] == len(self.pieces):
                self.pieces.append(piece)
        return numbers


class LayoutTensors(NamedTuple):
    """Layouts, padded to one length."""

    ids: Tensor  # [layouts, pieces, tokens]: a piece's own id, then those of its gist; -1 pads.
    roles: Tensor
    positions: Tensor
    exchanges: Tensor
    reaches: Tensor
    branches: Tensor


class Queries(NamedTuple):
    """Indices into a batch's pieces laid end to end; -1 pads."""

    marks: Tensor
    utterances: Tensor


class SequenceBatch(NamedTuple):
    inputs: LayoutTensors
    queries: Queries
    labels: Tensor
    # A row per reply. Places index the batch's pieces laid end to end, and words are numbered spellings.
    reply_places: Tensor
    reply_words: Tensor
    source_places: Tensor
    source_words: Tensor


def padded(rows: Iterable[Sequence[int]], filler: int = -1) -> Tensor:
    tensors = [torch.tensor(row, dtype=torch.long) for row in rows]
    return pad_sequence(tensors, True, filler) if tensors else torch.zeros(0, 2, dtype=torch.long)


def inputs_of(layouts: Sequence[DialogueLayout]) -> LayoutTensors:
    width = 1 + max(len(piece.gist) for layout in layouts for piece in layout.pieces)
    ids = [[(p.id, *p.gist, *[-1] * (width - 1 - len(p.gist))) for p in layout.pieces] for layout in layouts]
    return LayoutTensors(
        pad_sequence([torch.tensor(row) for row in ids], True, 0),
        padded((layout.roles for layout in layouts), 0),
        padded((layout.positions for layout in layouts), 0),
        padded((layout.exchanges for layout in layouts), 0),
        padded((layout.reaches for layout in layouts), 1),
        padded((layout.branches for layout in layouts), 0),
    )


def queries_of(queries: Sequence[tuple[int, Query]]) -> Queries:
    """Each query comes with the place where its layout starts."""
    marks = torch.tensor([start + query.mark for start, query in queries], dtype=torch.long)
    return Queries(marks, padded([start + place for place in query.utterance] for start, query in queries))


def collate(sequences: Sequence[TrainingSequence], outputs: OutputVocabulary) -> SequenceBatch:
    width, number = max(map(len, sequences)), PieceNumbering(outputs)
    placed = [(row * width, sequence) for row, sequence in enumerate(sequences)]
    truth = [
        [label in held for label in outputs.labels] for sequence in sequences for _, held in sequence.labels
    ]
    replies = [(start, sequence.layout, reply) for start, sequence in placed for reply in sequence.replies]
    return SequenceBatch(
        inputs_of([sequence.layout for sequence in sequences]),
        queries_of([(start, query) for start, sequence in placed for query, _ in sequence.labels]),
        torch.tensor(truth, dtype=torch.float).view(len(truth), len(outputs.labels)),
        padded(range(start + r.start, start + r.start + len(r.pieces)) for start, _, r in replies),
        padded(number(reply.pieces) for _, _, reply in replies),
        padded([start + place for place in reply.sources] for start, _, reply in replies),
        padded(number(layout.pieces[place] for place in reply.sources) for _, layout, reply in replies),
    )
