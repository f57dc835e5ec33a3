"""The processes that `torchrun` or `accelerate launch` started for one command. Usually there is one."""

import atexit
import os
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import cache
from typing import Any, cast

from mgcrs_data.errors import MgcrsError


class LoneError(MgcrsError):
    """A failure that may hit one process alone, so that the others cannot go on."""


def count() -> int:
    # Schedulers set WORLD_SIZE for whole jobs; only a launcher sets LOCAL_RANK too.
    return int(os.environ.get("WORLD_SIZE", 1)) if "LOCAL_RANK" in os.environ else 1


def rank() -> int:
    return int(os.environ.get("RANK", 0)) if count() > 1 else 0


def is_main() -> bool:
    """Whether this is the process that writes files and prints."""
    return rank() == 0


def out_of_step(error: Exception) -> bool:
    """Whether other processes may be left waiting for this one. An error in the input stops all alike."""
    return count() > 1 and (isinstance(error, LoneError) or not isinstance(error, MgcrsError))


def on_each[R](work: Callable[[], R]) -> list[R]:
    """Every process's result, by rank. An error of one is raised in all, so that they stay in step."""
    if count() == 1:
        return [work()]
    try:
        own: R | MgcrsError = work()
    except MgcrsError as error:
        own = error
    from torch import distributed  # One process alone must get along without torch.

    results: list[Any] = [None] * count()
    distributed.all_gather_object(results, own, _message_group())
    for result in results:
        if isinstance(result, MgcrsError):
            raise result
    return results


@cache
def _message_group() -> Any:
    """A group of its own, since one process may wait for hours while another predicts."""
    import torch
    from accelerate import PartialState

    PartialState(cpu=not torch.accelerator.is_available())  # This connects the processes.
    atexit.register(torch.distributed.destroy_process_group)
    return torch.distributed.new_group(backend="gloo", timeout=timedelta(days=7))


def on_main[R](work: Callable[[], R]) -> R:
    """Let the main process do something, while the others wait for its result."""
    return cast(R, on_each(lambda: work() if is_main() else None)[0])


def shared_out[T, R](
    work: Callable[[list[T]], Sequence[R]], items: Sequence[T], group: Callable[[T], str]
) -> list[R]:
    """One result per item, in order. Each item goes to one process, and the items of a group to the same."""
    shares: list[list[int]] = [[] for _ in range(count())]
    numbers: dict[str, int] = {}
    for index, item in enumerate(items):
        shares[numbers.setdefault(group(item), len(numbers)) % len(shares)].append(index)
    own = [items[index] for index in shares[rank()]]
    results = on_each(lambda: work(own) if own else [])
    found = {
        i: r
        for share, result in zip(shares, results, strict=True)
        for i, r in zip(share, result, strict=True)
    }
    return [found[index] for index in range(len(items))]
