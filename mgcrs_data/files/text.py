"""Bytes as text."""

import json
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
_ENCODINGS = ["utf_8", "gb18030"]
_PARTS_OF_CHARACTERS = bytes(range(0x30, 0x100))


def encoding_of(file: InputFile) -> str:
    """What the byte-order mark says, or else the encoding of the first stretch that is more than ASCII."""
    head = file.head()
    refuse_impostor(file.name, head)
    refuse_binary(file.name, head)
    if (marked := json.detect_encoding(head)) != "utf-8":
        return marked
    with file.path.open("rb") as stream:
        blocks = iter(lambda: stream.read(_SAMPLE_BYTES) + stream.readline(limits.MIB), b"")
        block = next((block for block in blocks if not block.isascii()), b"")
    # A block, or a file that is cut off, may end in the middle of a character.
    sample = block.rstrip(_PARTS_OF_CHARACTERS)
    # Any text that decodes is acceptable: how odd it looks says nothing about a table of names.
    matches = charset_normalizer.from_bytes(
        block if sample.isascii() else sample, cp_isolation=_ENCODINGS, threshold=math.inf
    )
    return min((match.encoding for match in matches), key=_ENCODINGS.index, default=_ENCODINGS[0])


@contextmanager
def open_text(file: InputFile) -> Iterator[TextIO]:
    """The text without its byte-order mark, line ends as `\\n`. Bytes that are no text match `UNDECODED`."""
    try:
        with file.path.open(encoding=encoding_of(file), errors="surrogateescape") as stream:
            if "\0" in stream.read(256):
                raise DataError(f"{file.name} is not text, or is UTF-16 without a byte-order mark")
            stream.seek(0)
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
