"""From the paths that a user names to plain files."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from msgspec import Struct
from msgspec.structs import replace

from mgcrs_data.errors import DataError, UsageError
from mgcrs_data.files import limits
from mgcrs_data.files.archives import Unpacker, is_archive
from mgcrs_data.files.diagnosis import refuse_impostor
from mgcrs_data.output import StrPath

_SEPARATOR_NAMES = {"tab": "\t", "space": " ", "comma": ",", "semicolon": ";"}


class InputFile(Struct, frozen=True):
    """A file to read."""

    name: str
    """For messages: `downloads/data.zip/film/dev.json`."""
    relative: PurePosixPath
    """Its place in the folder or archive that the user named, without `.gz`: `film/dev.json`."""
    path: Path
    """Where its bytes are, while the `find_inputs` block lasts."""
    named: bool = True
    """Whether the user named this very file. A folder's other files, such as a README, may be passed over."""
    encoding: str | None = None
    """As the user gave it. None leaves it to be detected."""
    separator: str | None = None
    """Likewise, what stands between the cells of a table."""

    @classmethod
    def at(cls, path: StrPath, encoding: str | None = None) -> InputFile:
        """A plain file on disk."""
        name, relative = storable(os.fspath(path)), PurePosixPath(storable(Path(path).name))
        return cls(name, relative, Path(path), encoding=_codec(encoding))

    @property
    def suffix(self) -> str:
        return self.relative.suffix.lower()

    def head(self, size: int = 2048) -> bytes:
        with self.path.open("rb") as file:
            return file.read(size)

    def sha256(self) -> str:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def find_inputs(
    paths: StrPath | Iterable[StrPath], encoding: str | None = None, separator: str | None = None
) -> Iterator[list[InputFile]]:
    """Every file at these paths, once each: in their order, and by name within a folder or an archive."""
    encoding, separator = _codec(encoding), _separator(separator)
    with TemporaryDirectory(prefix="mgcrs-") as scratch:
        unpacker, found = Unpacker(Path(scratch)), dict[Path, InputFile]()
        for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
            for file in _on_disk(Path(path)):
                found.setdefault(file.path.resolve(), file)
        members = (member for file in found.values() for member in _unpacked(file, unpacker))
        yield [replace(member, encoding=encoding, separator=separator) for member in members]


def _codec(encoding: str | None) -> str | None:
    if encoding is not None:
        try:
            "a".encode(encoding)
        except (LookupError, ValueError) as error:
            raise UsageError(
                f"{encoding!r} is not an encoding, such as utf-8, gbk, big5 or cp1252"
            ) from error
    return encoding


def _separator(given: str | None) -> str | None:
    if given is not None and (not given or set(given) & set('"\r\n\0')):
        raise UsageError(f"{given!r} cannot separate cells; give marks such as ';' or '|||', or tab")
    return given and _SEPARATOR_NAMES.get(given.lower(), given.replace("\\t", "\t"))


def storable(text: str) -> str:
    """A file's name or a cell may hold bytes that are no text, and these could not be stored."""
    return text.encode(errors="replace").decode()


def _is_litter(relative: PurePosixPath) -> bool:
    return any(part.startswith((".", "~$", "__MACOSX")) for part in relative.parts)


def _on_disk(path: Path) -> Iterator[InputFile]:
    if path.is_file():
        yield InputFile.at(path)
    elif path.is_dir():
        for child in sorted(path.rglob("*")):
            relative = PurePosixPath(storable(child.relative_to(path).as_posix()))
            if not _is_litter(relative) and child.is_file():
                yield InputFile(storable(str(child)), relative, child, named=False)
    elif path.exists():
        raise UsageError(f"{path} is a pipe or a device; save it to a file first")
    else:
        raise UsageError(f"{path}: no such file or folder")


def _unpacked(file: InputFile, unpacker: Unpacker, depth: int = 0) -> Iterator[InputFile]:
    head = file.head()
    if not is_archive(file.relative.name, head):
        if file.named or file.suffix in {".zip", ".gz", ".tgz"}:
            refuse_impostor(file.name, head)
        yield file
        return
    if depth == limits.ARCHIVE_DEPTH:
        raise DataError(f"{file.name} lies deeper than the limit of {depth} archives within one another")
    for member, copy in unpacker.unpack(file.path, file.name):
        if member is None:
            relative = file.relative.with_suffix("") if file.suffix == ".gz" else file.relative
            yield from _unpacked(InputFile(file.name, relative, copy, file.named), unpacker, depth + 1)
        elif not _is_litter(member):
            relative = member if file.named else file.relative / member
            inner = InputFile(f"{file.name}/{member}", relative, copy, named=False)
            yield from _unpacked(inner, unpacker, depth + 1)
