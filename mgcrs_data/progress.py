"""Progress bars on standard error, drawn only where a person is watching."""

import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def track(steps: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """Iterate over `steps`, with a bar if standard error is a terminal."""
    if not sys.stderr.isatty():
        return steps
    from rich import console, progress

    stderr = console.Console(stderr=True)
    return progress.track(steps, description, total=total, console=stderr, transient=True)
