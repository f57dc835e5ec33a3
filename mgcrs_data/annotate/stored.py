"""What the files of an annotation folder have in common: a version, privacy, and one writer at a time."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from mgcrs_data.errors import DataError
from mgcrs_data.output import StrPath

_log = logging.getLogger(__name__)


class Versioned(msgspec.Struct):
    format_version: int


def decode_stored[T](text: bytes, shape: type[T], newest: int, name: object) -> T:
    try:
        if (version := msgspec.json.decode(text, type=Versioned).format_version) > newest:
            raise DataError(
                f"{name} has format {version}, and this release reads up to {newest}; upgrade mgcrs-data"
            )
        return msgspec.json.decode(text, type=shape)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise DataError(f"{name} is damaged: {error}") from error


def read_stored[T](path: Path, shape: type[T], newest: int) -> T:
    return decode_stored(path.read_bytes(), shape, newest, path)


def private_folder(path: Path) -> None:
    """Annotators may have accounts on this machine, and must read neither passwords nor gold answers."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)


@contextmanager
def sole_writer(folder: StrPath) -> Iterator[None]:
    """Wait for any other command that is changing the folder."""
    lock = FileLock(Path(folder).resolve() / ".lock", mode=0o600)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        _log.info(f"waiting for another command that is using {folder}")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
