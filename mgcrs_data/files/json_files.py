"""JSON Lines, JSON arrays and whole JSON documents."""

import ast
import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

import msgspec

from mgcrs_data.errors import DataError
from mgcrs_data.files import limits
from mgcrs_data.files.inputs import InputFile
from mgcrs_data.files.records import Broken, Located
from mgcrs_data.files.text import NOT_TEXT, numbered_lines, open_text, read_text

# Python and pandas write NaN for a missing value.
_LENIENT = json.JSONDecoder(parse_constant=lambda _: None, strict=False)
_ARRAY = re.compile(r"\s*\[\s*(?:[\[{\]]|$)")
_INDENTED_OBJECT = re.compile(r'\s*\{(?:[^\n]*[,\[{])?[ \t]*\n\s*(?:["}]|(?<=[ \t])\{)')
_BETWEEN_RECORDS = re.compile(r"[\s,\ufeff]*")
_CUT_OFF = "the JSON ends in the middle; the file or the line is cut off"
_FAULTS = (ValueError, RecursionError)


def json_records(file: InputFile, python_literals: bool = False) -> Iterator[Located[Any] | Broken]:
    """The lines of JSON Lines, the elements of an array, or indented objects one after another; streamed.

    With `python_literals`, a line may also be the `repr` of plain data.
    """
    with open_text(file) as stream:
        start = stream.read(2**16)
        if (in_array := bool(_ARRAY.match(start))) or _INDENTED_OBJECT.match(start):
            yield from _Values(file.name, start, stream).records(in_array)
            return
    for line in numbered_lines(file):
        if isinstance(line, Broken):
            yield line
        elif line[1].strip():
            yield _line(*line, python_literals)


def read_json(file: InputFile) -> Any:
    """A file that is one JSON value."""
    text = read_text(file)
    try:
        return _decode(text)
    except _FAULTS as error:
        line = f", line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise DataError(f"{file.name}{line}: {_cause(error)}") from error


def _decode(text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError:
        return _storable(_LENIENT.decode(text.rstrip()))


def _storable(value: Any) -> Any:
    """Raises on half of a surrogate pair, which Python's parsers let through and UTF-8 cannot hold."""
    msgspec.json.encode(value)
    return value


def _line(number: int, text: str, python_literals: bool) -> Located[Any] | Broken:
    try:
        return Located(number, _decode(text))
    except _FAULTS as error:
        broken = Broken(number, _cause(error), text.rstrip("\n"))
    if not python_literals:
        return broken
    try:
        return Located(number, msgspec.json.decode(msgspec.json.encode(ast.literal_eval(text.strip()))))
    except (*_FAULTS, SyntaxError, TypeError, MemoryError):
        return broken


def _ran_out(error: json.JSONDecodeError) -> bool:
    """Whether more text could mend the error. The slack is for a word or an escape that is cut in two."""
    rest = error.doc[error.pos : error.pos + 13].strip()
    return error.msg.startswith("Unterminated") or (
        len(error.doc) - error.pos <= 12 and bool(re.fullmatch(r"[\w\\.+-]*", rest, re.ASCII))
    )


def _cause(error: Exception) -> str:
    match error:
        case RecursionError():
            return limits.TOO_DEEP
        case UnicodeError():
            return NOT_TEXT
        case json.JSONDecodeError() if error.pos and _ran_out(error):
            return _CUT_OFF
        case json.JSONDecodeError():
            return f"not valid JSON: {error.msg.lower()} near {error.doc[error.pos : error.pos + 20]!r}"
    return f"not valid JSON: {error}"


class _Values:
    """Takes values off a stream through a window, so that a large array is never held whole."""

    def __init__(self, name: str, start: str, stream: TextIO) -> None:
        self._name, self._stream = name, stream
        self._window, self._at, self._line = start, 0, 1

    def records(self, in_array: bool) -> Iterator[Located[Any] | Broken]:
        if in_array:
            self._advance(self._window.index("[") + 1)
        while following := self._following():
            if following == "]" and in_array:
                self._advance(self._at + 1)
                in_array = False
            else:
                yield self._record()
        if in_array:
            raise DataError(f"{self._name}, line {self._line}: {_CUT_OFF}")

    def _advance(self, to: int) -> None:
        self._line += self._window.count("\n", self._at, to)
        self._at = to

    def _widen(self) -> bool:
        if more := self._stream.read(limits.MIB):
            self._window, self._at = self._window[self._at :] + more, 0
        return bool(more)

    def _following(self) -> str:
        """The first character of the next value, or none at the end of the file."""
        while gap := _BETWEEN_RECORDS.match(self._window, self._at):
            self._advance(gap.end())
            if self._at < len(self._window) or not self._widen():
                break
        return self._window[self._at : self._at + 1]

    def _record(self) -> Located[Any] | Broken:
        value, end = self._value()
        record: Located[Any] | Broken
        try:
            record = Located(self._line, _storable(value))
        except _FAULTS as error:
            record = Broken(self._line, _cause(error), self._window[self._at : end])
        self._advance(end)
        return record

    def _value(self) -> tuple[Any, int]:
        """After a syntax error there is no telling where the next record starts, so the file is refused."""
        while True:
            try:
                return _LENIENT.raw_decode(self._window, self._at)
            except _FAULTS as error:
                cause = _cause(error)
                if cause == _CUT_OFF and len(self._window) - self._at > limits.RECORD_CHARACTERS:
                    cause = limits.TOO_LONG
                elif cause == _CUT_OFF and self._widen():
                    continue
                elif isinstance(error, json.JSONDecodeError):
                    self._advance(error.pos)
                raise DataError(f"{self._name}, line {self._line}: {cause}") from error
