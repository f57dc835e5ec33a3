"""A sample as token ids, and a batch of them as tensors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

Ids = NDArray[np.int32]
_SHORT_TARGET = 16


def as_ids(ids: Sequence[int] = ()) -> Ids:
    """A large corpus has hundreds of millions of tokens, too many for lists."""
    return np.array(ids, np.int32)


@dataclass(frozen=True, slots=True)
class Row:
    """`prompts` is for networks that have prompt embeddings: one per source token, then the target's."""

    source: Ids
    target: Ids = field(default_factory=as_ids)
    prompts: NDArray[np.int8] = field(default_factory=lambda: np.zeros(0, np.int8))

    def __len__(self) -> int:
        return len(self.source) + len(self.target)

    def bucket(self) -> tuple[bool, int]:
        """Labels are batched apart from replies, or the replies' length would pad them."""
        return len(self.target) > _SHORT_TARGET, len(self.source)


class Batch(NamedTuple):
    """The masks are true at real tokens. What stands at the others is never read."""

    source: Tensor
    source_mask: Tensor
    target: Tensor
    target_mask: Tensor
    prompts: Tensor

    def select(self, rows: Tensor) -> Batch:
        return Batch(*(tensor[rows] for tensor in self))


def collate(rows: Sequence[Row], pad_left: bool = False) -> Batch:
    """With `pad_left`, every source ends where the targets start."""
    return Batch(
        *_padded([row.source for row in rows], pad_left),
        *_padded([row.target for row in rows], False),
        _padded([row.prompts for row in rows], pad_left)[0],
    )


def _padded(sequences: Sequence[NDArray[np.integer]], left: bool) -> tuple[Tensor, Tensor]:
    lengths = np.array([len(sequence) for sequence in sequences])
    places = np.arange(lengths.max())
    mask = (places[::-1] if left else places) < lengths[:, None]
    ids = np.zeros(mask.shape, np.int64)
    ids[mask] = np.concatenate(sequences)
    return torch.from_numpy(ids), torch.from_numpy(mask)
