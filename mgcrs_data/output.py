"""Output that appears whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from mgcrs_data.errors import MgcrsError, UsageError

StrPath = str | os.PathLike[str]


@contextmanager
def whole_file(path: StrPath) -> Iterator[BinaryIO]:
    """Yield a file that replaces `path` only if the block ends without an error."""
    if Path(path).exists() and not Path(path).is_file():
        raise UsageError(f"{path} is a folder or a device; name a file to write")
    with _staged(path) as (draft, target), draft.open("xb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)


@contextmanager
def whole_folder(path: StrPath) -> Iterator[Path]:
    """Yield a folder that becomes `path` only if the block ends without an error. Nothing is replaced."""
    require_new_folder(path)
    with _staged(path) as (draft, _):
        draft.mkdir()
        yield draft


def require_new_folder(path: StrPath) -> None:
    """Refuse a path that holds anything."""
    if Path(path).exists() and (not Path(path).is_dir() or any(Path(path).iterdir())):
        raise UsageError(f"{path} already exists and is left as it is; name a new folder, or delete it")


@contextmanager
def _staged(path: StrPath) -> Iterator[tuple[Path, Path]]:
    target = Path(path).resolve()
    # The leading dot keeps what a kill leaves behind out of globs such as runs/*.
    draft = target.with_name(f".{target.name[:60]}.{secrets.token_hex(4)}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield draft, target
        draft.replace(target)
    except OSError as error:
        if error.filename and not str(error.filename).startswith(str(draft)):
            raise
        raise MgcrsError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        if draft.is_dir():
            shutil.rmtree(draft, ignore_errors=True)
        elif draft.exists():
            draft.unlink()
