"""What a text states that can be checked: titles, known names, numbers and dates."""

import re
import sys
from collections.abc import Collection, Iterable, Iterator
from functools import cache, lru_cache
from importlib.metadata import distribution
from typing import NamedTuple

from mgcrs_data.graph.names import Matcher, title_of

_LONGEST_NAME, _LONGEST_PHRASE = 40, 5
_TITLE = re.compile(rf"[《『]\s*([^《》『』]{{1,{2 * _LONGEST_NAME}}}?)\s*[》』]")
_LATIN_QUOTED = re.compile(rf'(?:[“「]|(?<![^\s(])")\s*([^“”「」"]{{1,{_LONGEST_NAME}}}?)[\s,.]*[”」"]')
QUOTED = re.compile(r'[《『“「【\["]([^《》『』“”「」【】\[\]"]{1,40})[》』”」】\]"]')
_MONTH_NAMES = "January February March April May June July August September October November December"
_MONTHS = {name: n for n, month in enumerate(_MONTH_NAMES.split(), 1) for name in (month, month[:3])}
_MONTH = rf"\b(?:{'|'.join(_MONTHS)})\b\.?"
_CAPITAL = rf"(?<![A-Za-z'’])(?!(?:I|OK|TV|AI)\b|{_MONTH}\s\d)[A-Z][A-Za-zÀ-ÿ-]*"
_CAPITALISED = re.compile(rf"({_CAPITAL})(?: (?:(?:of|the|and) )*{_CAPITAL})*")
_DAY = r"\d{1,2}(?:st|nd|rd|th)?\b"
# A date or a time of day is one value, however it is spelled.
_VALUE = re.compile(
    rf"""\d{{4}}\s?[-/年]\s?\d{{1,2}}\s?[-/月](?:\s?\d{{1,2}}[日号]?)? | \d{{1,2}}月\d{{1,2}}[日号]?
    | (?:{_MONTH}\s{_DAY} | {_DAY}\s(?:of\s)?{_MONTH})(?:,?\s?\d{{4}})?
    | \d{{1,2}}[:：]\d\d | \d{{1,3}}(?:,\d{{3}})+(?!\d)(?:\.\d+)? | \d+(?:\.\d+)?""",
    re.VERBOSE,
)
_PART = re.compile(rf"{_MONTH}|\d{{1,3}}(?:,\d{{3}})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?")
_AFTERNOON = re.compile(r"(?<!\d)(1[3-9]|2[0-3])[:：](\d\d)")
_SENTENCE_START = re.compile(r"(?:^|[.!?])\W*$")
# Jieba's tags for the names of people, places, organisations and other things.
PROPER_TAGS = frozenset({"nr", "nrt", "nrfg", "ns", "nt", "nz"})


class Name(NamedTuple):
    start: int
    end: int
    text: str


class Value(NamedTuple):
    """A number, or the numbers of a date or a time."""

    start: int
    end: int
    numbers: frozenset[float]


def has_number(text: str) -> bool:
    return bool(_VALUE.search(text))


def capitalised_spans(text: str) -> list[tuple[int, int]]:
    """Runs of capitalised words, but for a sentence's first word, and none in a text that is all capitals."""
    if text.isupper() or (text.istitle() and len(text.split()) > 2):
        return []
    spans = []
    for match in _CAPITALISED.finditer(text):
        if not _SENTENCE_START.search(text, 0, match.start()):
            spans.append(match.span())
        elif rest := _CAPITALISED.search(text, match.end(1), match.end()):
            spans.append(rest.span())
    return spans


def capitalised_names(text: str) -> list[str]:
    return [text[start:end] for start, end in capitalised_spans(text)]


def could_be_a_name(value: str) -> bool:
    """Whether the object of a triple is neither a passage nor a figure."""
    return len(value) <= _LONGEST_NAME and not has_number(value)


def values_in(text: str) -> Iterator[Value]:
    for match in _VALUE.finditer(text):
        parts = (part.rstrip(".").replace(",", "") for part in _PART.findall(match[0]))
        yield Value(*match.span(), frozenset(float(_MONTHS.get(part, part)) for part in parts))


@lru_cache(maxsize=2**16)
def readings_of(fact: str) -> frozenset[frozenset[float]]:
    """The numbers of each value in a fact. A time may be told by the 12-hour clock too."""
    afternoons = ({int(hour) - 12, int(minute)} for hour, minute in _AFTERNOON.findall(fact))
    return frozenset([*(value.numbers for value in values_in(fact)), *map(frozenset, afternoons)])


class NameFinder:
    """Finds titles by their marks, and `entities` and `values` wherever they are not ordinary words.

    A catalogue has a film for most short phrases, so a short one among the `remote` needs its marks or year.
    """

    def __init__(self, entities: Collection[str], values: Collection[str], remote: Collection[str]) -> None:
        self._entities, self._remote = (frozenset(map(title_of, names)) for names in (entities, remote))
        self.matcher = Matcher({*entities, *values})

    def mentions(self, text: str) -> tuple[list[Name], list[Value]]:
        """Neither overlaps the other: 2046 in 《2046》 is a title, and July in July 10 is no song."""
        quoted = (match for match in _LATIN_QUOTED.finditer(text) if match[1][0].isupper())
        names = [Name(*match.span(1), match[1]) for match in (*_TITLE.finditer(text), *quoted)]
        taken, values = _places(names), list(values_in(text))
        cut = {place for value in values for place in range(value.start + 1, value.end)}
        names += (
            Name(start, end, name)
            for name, start, end in self.matcher.spans(text)
            if taken.isdisjoint(range(start, end))
            and cut.isdisjoint((start, end))
            and self._is_used_as_a_name(title_of(name), text, start, end)
        )
        taken = _places(names)
        return names, [value for value in values if value.start not in taken]

    def _is_used_as_a_name(self, name: str, text: str, start: int, end: int) -> bool:
        written = text[start:end]
        if written.isdigit() or text[start - 1 : start] in ("“", "「"):
            return True
        if name in self._remote and title_of(written) == written and _is_short(name):
            return False
        if written.lower() == written.upper():
            return chinese_tags().get(name, "nz") in PROPER_TAGS
        if text.islower():
            return not name.islower()
        if written[1:].islower() and _SENTENCE_START.search(text, max(start - 8, 0), start):
            return name in self._entities and written == name
        return not written.islower()


def _is_short(title: str) -> bool:
    return " " not in title if title.isascii() else len(title) <= _LONGEST_PHRASE


def _places(names: Iterable[Name]) -> set[int]:
    return {place for name in names for place in range(name.start, name.end)}


@cache
def chinese_tags() -> dict[str, str]:
    """The part of speech of each word in jieba's dictionary."""
    lines = distribution("jieba").locate_file("jieba/dict.txt").read_text("utf-8").splitlines()
    return {word: sys.intern(tag) for word, _, tag in map(str.split, lines)}
