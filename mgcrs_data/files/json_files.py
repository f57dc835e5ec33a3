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
from mgcrs_data.files.workbooks import is_workbook

# Python and pandas write NaN for a missing value.
_LENIENT = json.JSONDecoder(parse_constant=lambda _: None, strict=False)
_ARRAY = re.compile(r"\s*\[\s*(?:[\[{\]]|$)")
_INDENTED_OBJECT = re.compile(r'\s*\{(?:[^\n]*[,\[{])?[ \t]*\n\s*(?:["}]|(?<=[ \t])\{)')
_BETWEEN_RECORDS = re.compile(r"[\s,\ufeff]*")
_CUT_OFF = "the JSON ends in the middle; the file or the line is cut off"
_SUFFIXES = (".json", ".jsonl", ".ndjson")
_INDENT_CHARACTERS = 64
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


def looks_like_json(file: InputFile) -> bool:
    """Whether the file's name or its first characters promise objects in JSON."""
    if is_workbook(file):
        return False
    with open_text(file) as stream:
        start = stream.read(2**12)
    return file.suffix in _SUFFIXES or start.lstrip().startswith("{") or bool(_ARRAY.match(start))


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
                continue
            record = self._record()
            yield record
            if isinstance(record, Broken) and record.cause == _CUT_OFF:
                return
        if in_array:
            yield Broken(self._line, _CUT_OFF)

    def _advance(self, to: int) -> None:
        self._line += self._window.count("\n", self._at, to)
        self._at = to

    def _widen(self) -> bool:
        if len(self._window) - self._at > limits.RECORD_CHARACTERS:
            raise DataError(f"{self._name}, line {self._line}: {limits.TOO_LONG}")
        if more := self._stream.read(limits.MIB):
            kept = min(self._at, _INDENT_CHARACTERS)
            self._window, self._at = self._window[self._at - kept :] + more, kept
        return bool(more)

    def _following(self) -> str:
        """The first character of the next value, or none at the end of the file."""
        while gap := _BETWEEN_RECORDS.match(self._window, self._at):
            self._advance(gap.end())
            if self._at < len(self._window) or not self._widen():
                break
        return self._window[self._at : self._at + 1]

    def _record(self) -> Located[Any] | Broken:
        while True:
            end = None
            try:
                value, end = _LENIENT.raw_decode(self._window, self._at)
                record = Located(self._line, _storable(value))
            except _FAULTS as error:
                if _cause(error) != _CUT_OFF or not self._widen():
                    return self._broken(error, end)
            else:
                self._advance(end)
                return record

    def _broken(self, error: Exception, end: int | None) -> Broken:
        cause = _cause(error)
        fault = error.pos if isinstance(error, json.JSONDecodeError) else self._at
        line = self._line + self._window.count("\n", self._at, fault)
        end = len(self._window) if cause == _CUT_OFF else end or self._next_record()
        if end is None:
            raise DataError(f"{self._name}, line {line}: {cause}") from error
        broken = Broken(line, cause, self._window[self._at : end])
        self._advance(end)
        return broken

    def _next_record(self) -> int | None:
        """After a syntax error, only the indentation shows where the next record or the array's end is."""
        _, newline, indent = self._window[max(self._at - _INDENT_CHARACTERS, 0) : self._at].rpartition("\n")
        if not newline or indent.strip():
            return None
        boundary = re.compile(rf"\n(?:{indent}\{{|\]\s*\Z)")
        while not (found := boundary.search(self._window, self._at)):
            if not self._widen():
                return len(self._window)
        return found.start()
