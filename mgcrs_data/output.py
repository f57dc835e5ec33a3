"""Output that appears whole or not at all, and replaces nothing by accident.

A file is replaced only by one of its own kind, and never if the output is made from it.
"""

import filecmp
import hashlib
import os
import re
import secrets
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import BinaryIO, NamedTuple, Protocol, Self

from mgcrs_data.errors import MgcrsError, UsageError

StrPath = str | os.PathLike[str]
_OPENING_BYTES = 2**16
_FIRST_SHEET = "xl/worksheets/sheet1.xml"


class Kind(NamedTuple):
    """A kind of output: its name in messages, and a pattern found in the `_opening` of such a file."""

    name: str
    pattern: str

    @classmethod
    def table(cls, name: str, columns: Sequence[str], workbook: bool = False) -> Self:
        """CSV or TSV, or else a workbook, with exactly this header."""
        header = "[,\t]".join(map(re.escape, columns))
        return cls(name, rf"\A{'workbook: ' * workbook}{header}\r?(\n|\Z)")

    @classmethod
    def json(cls, name: str, *keys: str) -> Self:
        """JSON whose first object starts with the first of these keys, and goes on to the others."""
        return cls(name, r"\A[\s\[]*\{\s*" + ".*?".join(f'"{re.escape(key)}":' for key in keys))


CORPUS = Kind("a corpus", r"\AParquet: (?=.*\bcorpus\b).*\bturns\b")
GRAPH = Kind("a graph", r"\AParquet: domain,subject,relation,object,sources\b")


class Source(Protocol):
    """A file that the data came from at some earlier time."""

    @property
    def name(self) -> str: ...
    @property
    def sha256(self) -> str: ...


def check_output(path: StrPath, kind: Kind | None, inputs: Iterable[StrPath] = ()) -> None:
    """Refuse a path that holds another kind of file, or one of the `inputs`, which may end in `@split`.

    `atomic_write` checks this too. Call it before long work, so that the refusal comes at once.
    """
    if not (target := Path(path)).exists():
        return
    if not target.is_file():
        raise UsageError(f"{path} is a folder or a device; name a file to write")
    files = (Path(name if Path(name).exists() else os.fspath(name).rpartition("@")[0]) for name in inputs)
    if any(file.is_file() and file.samefile(target) for file in files):
        raise UsageError(f"{path} is an input too, and is left as it is; name another file to write")
    if kind and (opening := _opening(target)) and not re.search(kind.pattern, opening, re.DOTALL):
        raise UsageError(f"{path} is not {kind.name}, and is left as it is; name another file, or delete it")


@contextmanager
def atomic_write(
    path: StrPath, kind: Kind | None = None, inputs: Iterable[StrPath] = (), sources: Iterable[Source] = ()
) -> Iterator[BinaryIO]:
    """Yield a file that replaces `path` only if the block ends without an error.

    A path that the user chose needs a `kind`. Only the files within a run, a ledger or a cache go without.
    """
    check_output(path, kind, inputs)
    with _staged(path) as (draft, target), draft.open("xb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
        if target.exists():
            _refuse_source(path, draft, list(sources))
            shutil.copymode(target, draft)


@contextmanager
def atomic_folder(path: StrPath) -> Iterator[Path]:
    """Yield a folder that becomes `path` only if the block ends without an error. Nothing is replaced."""
    require_new_folder(path)
    with _staged(path) as (draft, _):
        draft.mkdir()
        yield draft


def require_new_folder(path: StrPath) -> None:
    """Refuse a path that holds anything."""
    if Path(path).exists() and (not Path(path).is_dir() or any(Path(path).iterdir())):
        raise UsageError(f"{path} already exists and is left as it is; name a new folder, or delete it")


def _opening(path: Path) -> str:
    """The start of a text, the columns of Parquet or a workbook, or an archive's names; empty if damaged."""
    with path.open("rb") as file:
        head = file.read(_OPENING_BYTES)
    if head.startswith(b"PAR1"):
        import pyarrow as pa
        import pyarrow.parquet as pq

        try:
            return "Parquet: " + ",".join(pq.read_schema(path).names)
        except pa.ArrowException, OSError:
            return ""
    try:
        with zipfile.ZipFile(path) as archive:
            if _FIRST_SHEET not in archive.namelist():
                return "archive: " + ",".join(archive.namelist())
            with archive.open(_FIRST_SHEET) as sheet:
                header = sheet.read(_OPENING_BYTES).partition(b"</row>")[0].decode(errors="replace")
        # A spreadsheet program keeps its strings elsewhere, so a workbook that it has saved shows no header.
        return "workbook: " + ",".join(re.findall(r"<t\b[^>]*>([^<]*)", header))
    except zipfile.BadZipFile, zlib.error, RuntimeError:
        # What has the name of Parquet and is none is a failed download or the like.
        return "" if path.suffix == ".parquet" else head.decode("utf-8-sig", "replace")


def _refuse_source(path: StrPath, draft: Path, sources: Sequence[Source]) -> None:
    """A source is known by its content or, since it may have been edited, by its name."""
    if not sources:
        return
    with Path(path).open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    named = Path(path).name in {PurePosixPath(source.name).name for source in sources}
    if digest in {source.sha256 for source in sources} or (named and not filecmp.cmp(path, draft, False)):
        raise UsageError(
            f"{path} is, or has the name of, a file that the data was made from, and is left as it is; "
            "name another file, or delete it"
        )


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
