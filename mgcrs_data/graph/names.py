"""Names of entities: their qualifiers, and finding them in a text."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, Implementation
from msgspec import Struct

from mgcrs_data.graph.ontology import rules

_QUALIFIED = re.compile(r"(.*\S)\s*[(（]([^()（）]+)[)）]", re.DOTALL)
# TG-ReDial writes the year 0 where it is unknown.
YEAR_QUALIFIER = r"\s*[(（](\d{4}|0)[)）]$"
_DATED = re.compile(rf"(.*?\S){YEAR_QUALIFIER}", re.DOTALL)
_LOOSE_SPACE = re.compile(r"(?<![0-9a-z])\s+|\s+(?![0-9a-z])")
_LATIN = re.compile("[0-9a-z]{2}")
_QUOTES = frozenset({"《》", "『』", "「」", "“”", "‘’", '""', "''", "**"})
_WORD = re.compile(r"[^\W_]+")
_INNER_CAPITAL = re.compile(r"(?<=[\w,] )(?!I\b)[A-Z]")


class Words(Struct, frozen=True):
    """The shape of `kg/words.toml`."""

    pronouns: frozenset[str]
    function_words: frozenset[str]
    before_titles: tuple[str, ...]


def words() -> Words:
    return rules("words.toml", Words)


def split_name(name: str) -> tuple[str, str]:
    """`英雄(2002)` as its title and its qualifier, which is empty if it has none."""
    match = _QUALIFIED.fullmatch(name) if name.endswith((")", "）")) else None
    return (match[1], match[2]) if match else (name, "")


def split_year(name: str) -> tuple[str, str]:
    """`英雄(2002)` as its title and its year."""
    match = _DATED.match(name)
    return (match[1], match[2].lstrip("0")) if match else (name, "")


def title_of(name: str) -> str:
    return split_name(name)[0]


def fold(text: str) -> str:
    """The text in one width and case, with spaces only between Latin words."""
    parts = unicodedata.normalize("NFKC", text).casefold().split()
    return _LOOSE_SPACE.sub("", " ".join(parts)) if len(parts) > 1 else "".join(parts)


def stands_alone(text: str, start: int, end: int) -> bool:
    """Whether a span of folded text cuts no Latin word or number in two."""
    return not (start and _LATIN.match(text, start - 1)) and not _LATIN.match(text, end - 1)


class Mention(NamedTuple):
    """`text[start:end]` names the entity."""

    name: str
    start: int
    end: int


class Matcher:
    """Finds names in a text, with or without their qualifiers, the longest first.

    Films called 家, 2012 or Her would be found in every other sentence, so such a name needs a sign that it
    is one, such as quotes.
    """

    def __init__(self, names: Iterable[str]) -> None:
        exact = {fold(name): name for name in sorted(names, reverse=True)}
        by_title: dict[str, str] = {}
        for name in exact.values():
            if (title := title_of(name)) != name:
                by_title[fold(title)] = title if fold(title) in by_title else name
        meanings = by_title | exact
        meanings.pop("", None)
        self._names = list(meanings.values())
        self._automaton = AhoCorasick(meanings, implementation=Implementation.ContiguousNFA)

    def find(self, text: str) -> list[str]:
        """Each name once, in order. A title that several entities share is given without a qualifier."""
        return list(dict.fromkeys(name for name, _, _ in self._matches(_Text(text))))

    def spans(self, text: str) -> list[Mention]:
        """Every occurrence, in order and without overlaps."""
        both = _Text(text)
        return [Mention(name, *both.original_span(start, end)) for name, start, end in self._matches(both)]

    def _matches(self, text: _Text) -> Iterator[tuple[str, int, int]]:
        matches, reached = self._automaton.find_matches_as_indexes(text.folded, overlapping=True), 0
        for index, start, end in sorted(matches, key=lambda match: (match[1], -match[2])):
            if start >= reached and text.is_a_name(start, end):
                yield self._names[index], start, end
                reached = end


class SubstringIndex:
    """Finds every name that a text contains letter for letter, even inside another."""

    def __init__(self, names: Iterable[str]) -> None:
        self._automaton = AhoCorasick(filter(None, names), implementation=Implementation.ContiguousNFA)

    def find(self, text: str) -> list[str]:
        """Each name once, by where it starts, the shorter first."""
        matches = sorted(match[1:] for match in self._automaton.find_matches_as_indexes(text, True))
        return list(dict.fromkeys(text[start:end] for start, end in matches))


class _Text:
    """A text and its folded form, to which `start` and `end` refer."""

    def __init__(self, original: str) -> None:
        self.original, self.folded = original, fold(original)

    def is_a_name(self, start: int, end: int) -> bool:
        text, span = self.folded, self.folded[start:end]
        if not stands_alone(text, start, end):
            return False
        if text[start - 1 : start] + text[end : end + 1] in _QUOTES:
            return True
        if span.isdigit():
            return text.endswith(words().before_titles, 0, start) and text[end : end + 2] in ("", *".?!")
        return len(span) > 1 and (not _is_everyday(span) or self._is_capitalised(start, end))

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        original, folded = self._letters_before
        return bisect_right(original, folded[start]) - 1, bisect_left(original, folded[end])

    def _is_capitalised(self, start: int, end: int) -> bool:
        """Where the start of a sentence does not explain it: `Try It`, but not `It is long` or `DO IT`."""
        capital = _INNER_CAPITAL.search(self.original, *self.original_span(start, end))
        return bool(capital) and not self._is_all_capitalised

    @cached_property
    def _is_all_capitalised(self) -> bool:
        return self.original.isupper() or (self.original.istitle() and len(self.original.split()) > 2)

    @cached_property
    def _letters_before(self) -> list[list[int]]:
        return [list(accumulate(map(_letters, text), initial=0)) for text in (self.original, self.folded)]


@cache
def _letters(character: str) -> int:
    """A length that folding leaves as it is."""
    return len(unicodedata.normalize("NFKD", fold(character)))


@lru_cache(maxsize=10_000)
def _is_everyday(span: str) -> bool:
    return all(word in words().pronouns or word in words().function_words for word in _WORD.findall(span))
