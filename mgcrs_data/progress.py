"""Progress bars on standard error, drawn only where a person is watching."""

import sys
from collections.abc import Iterable
from functools import cache
from typing import Any


def track[T](steps: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """Iterate over `steps`, with a bar if standard error is a terminal."""
    if not sys.stderr.isatty():
        return steps
    from rich import progress

    return progress.track(steps, description, total=total, console=_console(), transient=True)


@cache
def _console() -> Any:
    """One for all bars, so that a bar inside another is drawn below it."""
    from rich.console import Console

    return Console(stderr=True)
