"""The members of zip, tar and gzip files, as streams."""

import gzip
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import IO, cast

from mgcrs_data.errors import DataError
from mgcrs_data.files import limits

_UTF8_NAME_FLAG, _PASSWORD_FLAG = 0x800, 0x1
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, zlib.error, lzma.LZMAError, EOFError)

Member = tuple[str, IO[bytes]]


def is_archive(name: str, head: bytes) -> bool:
    """By content, since downloads lose their extensions. An Office document is a zip, but no archive."""
    if head.startswith(b"PK\x03\x04"):
        return PurePosixPath(name).suffix.lower() not in {".xlsx", ".xlsm", ".ods", ".et", ".docx", ".pptx"}
    return head.startswith((b"\x1f\x8b", b"PK\x05\x06")) or _is_tar(head)


def _is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\0", b"ustar ")


class Unpacker:
    """Copies members into one flat folder under names of its own, so that no member can land outside it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._count = 0

    def unpack(self, path: Path, name: str) -> list[tuple[PurePosixPath | None, Path]]:
        """Each member's name and its copy. The content of a plain gzip file has no name."""
        copies, size, packed = [], 0, path.stat().st_size
        try:
            for member, stream in _members(path, name):
                self._count += 1
                if self._count > limits.ARCHIVE_MEMBERS:
                    raise DataError(f"{name} has more than the limit of {limits.ARCHIVE_MEMBERS:,} files")
                copies.append((_inside(member, name) if member else None, self._folder / str(self._count)))
                with copies[-1][1].open("wb") as copy:
                    while block := stream.read(limits.MIB):
                        size += copy.write(block)
                        limits.check_unpacked(name, packed, size)
        except (*_DAMAGE, NotImplementedError, UnicodeDecodeError) as error:
            raise DataError(f"{name} is cut off or damaged ({error}); fetch it again") from error
        return sorted(copies, key=lambda copy: copy[0] or PurePosixPath())


def _inside(member: str, archive: str) -> PurePosixPath:
    path = PurePosixPath(member.replace("\\", "/").encode(errors="replace").decode())
    if path.is_absolute() or ".." in path.parts:
        raise DataError(f"{archive} has a member outside its own folder: {member}")
    return path


def _members(path: Path, name: str) -> Iterator[Member]:
    with path.open("rb") as file:
        magic = file.read(2)
    if magic == b"PK":
        yield from _zip_members(path, name)
        return
    with gzip.open(path) if magic == b"\x1f\x8b" else path.open("rb") as stream:
        is_tar = _is_tar(stream.read(512))
        stream.seek(0)
        if not is_tar:
            yield "", cast("IO[bytes]", stream)
            return
        with tarfile.open(fileobj=stream, mode="r|") as tar:
            for entry in tar:
                limits.check_unpacked(name, path.stat().st_size, entry.size)
                if entry.isfile() and (content := tar.extractfile(entry)):
                    yield entry.name, content
        # Only reading to the end checks gzip's checksum.
        stream.read(limits.MIB)


def _zip_members(path: Path, name: str) -> Iterator[Member]:
    with zipfile.ZipFile(path) as archive:
        limits.check_unpacked(name, path.stat().st_size, sum(e.file_size for e in archive.infolist()))
        for entry in archive.infolist():
            if entry.flag_bits & _PASSWORD_FLAG:
                raise DataError(f"{name} has a password; unpack it first")
            if not entry.is_dir():
                with archive.open(entry) as content:
                    yield _zip_name(entry), content


def _zip_name(entry: zipfile.ZipInfo) -> str:
    """Without the flag, macOS still means UTF-8, and Chinese Windows means GBK."""
    if not entry.flag_bits & _UTF8_NAME_FLAG:
        for encoding in ("utf-8", "gb18030"):
            with suppress(UnicodeError):
                return entry.filename.encode("cp437").decode(encoding)
    return entry.filename
