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

from mgcrs_data.models.onepass.layout import REPLY, Layout, Query, Target
from mgcrs_data.models.onepass.pieces import PLACEHOLDERS, Piece, Speller
from mgcrs_data.models.planning.cues import Cue

UNKNOWN, END = 0, 1
_MOST_WORDS = 12_000


@dataclass(frozen=True)
class Lesson:
    """A layout with the turns that are learned from."""

    layout: Layout
    cues: list[tuple[Query, list[Cue]]]
    replies: list[Target]

    def __len__(self) -> int:
        return len(self.layout)


class Outputs(Struct, dict=True):
    """What the network can say: its cues, and the pieces that it can generate. It copies any other piece."""

    cues: list[Cue]
    words: list[Piece]
    counts: list[int]
    longest: int  # Few training replies have more pieces.

    @classmethod
    def fit(cls, cues: list[Cue], lessons: Sequence[Lesson], speller: Speller) -> Outputs:
        seen = Counter(piece for lesson in lessons for reply in lesson.replies for piece in reply.pieces)
        fixed = [speller.special("unknown"), speller.special("end"), *map(speller.placeholder, PLACEHOLDERS)]
        repeated = (piece for piece, count in seen.most_common(_MOST_WORDS) if count > 1)
        words = list({piece.text: piece for piece in (*fixed, *repeated)}.values())
        lengths = sorted(len(reply.pieces) for lesson in lessons for reply in lesson.replies)
        longest = lengths[int(0.95 * len(lengths))] if lengths else 0
        return cls(cues, words, [seen[piece] + 1 for piece in words], min(longest + 4, REPLY))

    @cached_property
    def word_numbers(self) -> dict[str, int]:
        return {piece.text: number for number, piece in enumerate(self.words)}


class Numbering:
    """Numbers spellings: the output words, then whatever else is met, so that copies can be compared."""

    def __init__(self, outputs: Outputs) -> None:
        self.pieces = list(outputs.words)
        self._numbers = dict(outputs.word_numbers)

    def __call__(self, pieces: Iterable[Piece]) -> list[int]:
        numbers = []
        for piece in pieces:
            numbers.append(self._numbers.setdefault(piece.text, len(self.pieces)))
            if numbers[-1] == len(self.pieces):
                self.pieces.append(piece)
        return numbers


class Inputs(NamedTuple):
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


class Batch(NamedTuple):
    inputs: Inputs
    queries: Queries
    cues: Tensor
    # A row per reply. Places index the batch's pieces laid end to end, and words are numbered spellings.
    reply_places: Tensor
    reply_words: Tensor
    source_places: Tensor
    source_words: Tensor


def padded(rows: Iterable[Sequence[int]], filler: int = -1) -> Tensor:
    tensors = [torch.tensor(row, dtype=torch.long) for row in rows]
    return pad_sequence(tensors, True, filler) if tensors else torch.zeros(0, 2, dtype=torch.long)


def inputs_of(layouts: Sequence[Layout]) -> Inputs:
    width = 1 + max(len(piece.gist) for layout in layouts for piece in layout.pieces)
    ids = [[(p.id, *p.gist, *[-1] * (width - 1 - len(p.gist))) for p in layout.pieces] for layout in layouts]
    return Inputs(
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


def collate(lessons: Sequence[Lesson], outputs: Outputs) -> Batch:
    width, number = max(map(len, lessons)), Numbering(outputs)
    placed = [(row * width, lesson) for row, lesson in enumerate(lessons)]
    truth = [[cue in held for cue in outputs.cues] for lesson in lessons for _, held in lesson.cues]
    replies = [(start, lesson.layout, reply) for start, lesson in placed for reply in lesson.replies]
    return Batch(
        inputs_of([lesson.layout for lesson in lessons]),
        queries_of([(start, query) for start, lesson in placed for query, _ in lesson.cues]),
        torch.tensor(truth, dtype=torch.float).view(len(truth), len(outputs.cues)),
        padded(range(start + r.start, start + r.start + len(r.pieces)) for start, _, r in replies),
        padded(number(reply.pieces) for _, _, reply in replies),
        padded([start + place for place in reply.sources] for start, _, reply in replies),
        padded(number(layout.pieces[place] for place in reply.sources) for _, layout, reply in replies),
    )
