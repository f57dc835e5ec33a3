"""Batches of items of similar length, so that little is padding."""

import random
from collections.abc import Callable, Sequence
from itertools import batched
from typing import Any

_BUCKET_BATCHES = 64


def batches[T](
    items: Sequence[T], size: int, length: Callable[[T], Any], shuffle: random.Random | None = None
) -> list[list[T]]:
    """Shuffled items are sorted a pool at a time, so that each epoch has other batches."""
    order = shuffle.sample(items, len(items)) if shuffle else items
    pools = chunks(order, size * _BUCKET_BATCHES) if shuffle else [order]
    result = chunks([item for pool in pools for item in sorted(pool, key=length)], size)
    return shuffle.sample(result, len(result)) if shuffle else result


def chunks[T](items: Sequence[T], size: int) -> list[list[T]]:
    return list(map(list, batched(items, size, strict=False)))
