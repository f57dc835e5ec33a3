"""Bytes as text."""

import json
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import TextIO

from chardetng_py import EncodingDetector

from mgcrs_data.errors import DataError
from mgcrs_data.files import limits
from mgcrs_data.files.diagnosis import refuse_binary, refuse_impostor
from mgcrs_data.files.inputs import InputFile
from mgcrs_data.files.records import Broken

NOT_TEXT = "it has bytes that are not text; if the file is sound, name its encoding with --encoding"
UNDECODED = re.compile("[\0\ud800-\udfff]")
_SAMPLE_BYTES = 2**16
# The detector's names are the web's, where they include what Windows added.
_CODECS = {"Big5": "cp950", "Shift_JIS": "cp932", "EUC-KR": "cp949"}
# A few characters in GBK can be valid UTF-8 too: 谢谢 is лл. Real Cyrillic soon has a byte outside these.
_GBK_OR_CYRILLIC = re.compile(rb"(?:[\0-\x7f]*+[\xd0-\xd6][\xa1-\xbf])++[\0-\x7f]*")
logger = logging.getLogger(__name__)


def encoding_of(file: InputFile) -> str:
    """What the byte-order mark says, else the user, else the first stretch that is more than ASCII."""
    head = file.head()
    refuse_impostor(file.name, head)
    refuse_binary(file.name, head)
    if (marked := json.detect_encoding(head)) != "utf-8":
        return marked
    if file.encoding:
        return file.encoding
    with file.path.open("rb") as stream:
        blocks = iter(lambda: stream.read(_SAMPLE_BYTES) + stream.readline(limits.MIB), b"")
        return _detect(file.name, next((block for block in blocks if not block.isascii()), b""))


@lru_cache(maxsize=8)
def _detect(name: str, sample: bytes) -> str:
    sound = sample.decode(errors="ignore")
    if _GBK_OR_CYRILLIC.fullmatch(sample):
        encoding = "gb18030"
    # One damaged byte rules out UTF-8 for the detector. It should break its own line, not garble all others.
    elif len(sound) - len(sound.encode("ascii", "ignore")) >= 3 * (len(sample) - len(sound.encode())):
        return "utf-8"
    else:
        detector = EncodingDetector()
        detector.feed(sample, last=False)
        # As for a British site: else the one accent of `Pokémon` may pass for Czech.
        encoding = detector.guess(tld=b"uk", allow_utf8=True)
    logger.info("%s is read as %s; if its text is garbled, use --encoding", name, encoding)
    return _CODECS.get(encoding, encoding)


@contextmanager
def open_text(file: InputFile) -> Iterator[TextIO]:
    """The text without its byte-order mark, line ends as `\\n`. Bytes that are no text match `UNDECODED`."""
    try:
        with file.path.open(encoding=encoding_of(file), errors="surrogateescape") as stream:
            start = stream.read(2048).split("\n")
            if 2 * sum("\0" in line for line in start) > len(start):
                raise DataError(f"{file.name} is not text; if it is UTF-16, say --encoding utf-16-le")
            stream.seek(0)
            yield stream
    except UnicodeError as error:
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
