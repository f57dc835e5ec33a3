"""Bytes as text."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TextIO

import charset_normalizer

from mgcrs_data.errors import DataError
from mgcrs_data.files import limits
from mgcrs_data.files.diagnosis import refuse_binary, refuse_impostor
from mgcrs_data.files.inputs import InputFile
from mgcrs_data.files.records import Broken

NOT_TEXT = "it has bytes that are not text in the file's encoding (UTF-8, UTF-16, GBK or GB18030)"
UNDECODED = re.compile("[\ud800-\udfff]")
_SAMPLE_BYTES = 2**16
_UP_TO_LAST_ASCII = re.compile(rb"(?s).*[\x00-\x2f]")


def encoding_of(file: InputFile) -> str:
    """The encoding of a file's first stretch that is more than ASCII."""
    head = file.head()
    refuse_impostor(file.name, head)
    refuse_binary(file.name, head)
    with file.path.open("rb") as stream:
        # Blocks end with a line, so that no character is cut in two.
        blocks = iter(lambda: stream.read(_SAMPLE_BYTES) + stream.readline(limits.MIB), b"")
        sample = next((block for block in blocks if not block.isascii() or b"\0" in block), b"")
    candidates = ["utf_8", "gb18030"]
    if b"\0" in head or head.startswith((b"\xff\xfe", b"\xfe\xff")):
        sample, candidates = head[:4], ["utf_32", "utf_16", "utf_16_be" if head[0] == 0 else "utf_16_le"]
    elif whole := _UP_TO_LAST_ASCII.match(sample):
        sample = sample if whole[0].isascii() else whole[0]
    # Any text that decodes is acceptable: how odd it looks says nothing about a table of names.
    matches = charset_normalizer.from_bytes(sample, cp_isolation=candidates, threshold=math.inf)
    return min((match.encoding for match in matches), key=candidates.index, default="utf_8")


@contextmanager
def open_text(file: InputFile) -> Iterator[TextIO]:
    """The text without its byte-order mark, line ends as `\\n`. Bytes that are no text match `UNDECODED`."""
    try:
        with file.path.open(encoding=encoding_of(file), errors="surrogateescape") as stream:
            start = stream.read(256)
            if "\0" in start:
                raise DataError(f"{file.name} is not text: it holds zero bytes")
            stream.seek(0)
            stream.read(start.startswith("\ufeff"))
            yield stream
    except UnicodeDecodeError as error:
        raise DataError(f"{file.name} is cut off or damaged: {NOT_TEXT}") from error


def read_text(file: InputFile) -> str:
    """The whole text of a file."""
    limits.check_whole(file.name, file.path.stat().st_size)
    with open_text(file) as stream:
        text = stream.read()
    if bad := UNDECODED.search(text):
        line = text.count("\n", 0, bad.start()) + 1
        raise DataError(f"{file.name}, line {line}: {NOT_TEXT}")
    return text


def numbered_lines(file: InputFile) -> Iterator[tuple[int, str] | Broken]:
    """Each line with its number and its line end. A line past the limit is never held whole."""
    with open_text(file) as stream:
        read = partial(stream.readline, limits.RECORD_CHARACTERS + 1)
        for number, line in enumerate(iter(read, ""), 1):
            if len(line) <= limits.RECORD_CHARACTERS:
                # Joining files with `cat` leaves a byte-order mark at each seam.
                yield number, line.removeprefix("\ufeff")
                continue
            yield Broken(number, limits.TOO_LONG, line[:200])
            while line and not line.endswith("\n"):
                line = read()
