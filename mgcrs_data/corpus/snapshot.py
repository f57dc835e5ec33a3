"""Bytes that nothing else can change: in memory while they are few, else in a temporary file."""

import shutil
import weakref
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import BinaryIO, cast

import pyarrow as pa

_IN_MEMORY_BYTES = 16 * 2**20
_BLOCK_BYTES = 2**20


class Snapshot:
    """Write to `file` first. Afterwards any number of readers can share it."""

    def __init__(self, content: bytes = b"") -> None:
        self.file = cast("BinaryIO", SpooledTemporaryFile(_IN_MEMORY_BYTES))  # noqa: SIM115
        weakref.finalize(self, self.file.close)
        self.file.write(content)
        # Arrow reads at an offset under a lock of its own, so readers do not move each other's position.
        self.reader = pa.PythonFile(self.file, "r")

    @classmethod
    def of(cls, path: Path) -> Snapshot:
        snapshot = cls()
        with path.open("rb") as source:
            shutil.copyfileobj(source, snapshot.file)
        return snapshot

    def copy_to(self, sink: BinaryIO) -> None:
        for offset in range(0, self.reader.size(), _BLOCK_BYTES):
            sink.write(self.reader.read_at(_BLOCK_BYTES, offset))

    def __reduce__(self) -> tuple[type[Snapshot], tuple[bytes]]:
        return Snapshot, (self.reader.read_at(self.reader.size(), 0),)
