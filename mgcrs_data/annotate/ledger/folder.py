"""What the files of an annotation folder have in common: privacy, and one writer at a time."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from mgcrs_data.output import StrPath

_log = logging.getLogger(__name__)


def private_folder(path: Path) -> None:
    """Annotators may have accounts on this machine, and must read neither passwords nor gold answers."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)


@contextmanager
def sole_writer(folder: StrPath) -> Iterator[None]:
    """Wait for any other command that is changing the folder."""
    lock = FileLock(Path(folder).resolve() / ".lock", mode=0o600)
    try:
        held = lock.acquire(timeout=0)
    except Timeout:
        _log.info(f"waiting for another command that is using {folder}")
        held = lock.acquire()
    with held:
        yield
