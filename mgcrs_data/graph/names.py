"""Names of entities: their qualifiers, and finding them in a text."""

import re
import unicodedata
from collections.abc import Iterable

from ahocorasick_rs import AhoCorasick, Implementation

_QUALIFIED = re.compile(r"(.*\S)\s*[(（]([^()（）]+)[)）]", re.DOTALL)
_LOOSE_SPACE = re.compile(r"(?<![0-9a-z])\s+|\s+(?![0-9a-z])")
_LATIN = re.compile("[0-9a-z]{2}")
_QUOTES = frozenset({"《》", "『』", "「」", "“”", '""'})


def split_name(name: str) -> tuple[str, str]:
    """`英雄(2002)` as its title and its qualifier, which is empty if it has none."""
    match = _QUALIFIED.fullmatch(name) if name.endswith((")", "）")) else None
    return (match[1], match[2]) if match else (name, "")


def title_of(name: str) -> str:
    return split_name(name)[0]


def fold(text: str) -> str:
    """The text in one width and case, with spaces only between Latin words."""
    words = unicodedata.normalize("NFKC", text).casefold().split()
    return _LOOSE_SPACE.sub("", " ".join(words)) if len(words) > 1 else "".join(words)


def stands_alone(text: str, start: int, end: int) -> bool:
    """Whether a span of folded text cuts no Latin word or number in two."""
    return not (start and _LATIN.match(text, start - 1)) and not _LATIN.match(text, end - 1)


class Matcher:
    """Finds names in a text, with or without their qualifiers, the longest first."""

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
        text, found, reached = fold(text), [], 0
        matches = self._automaton.find_matches_as_indexes(text, overlapping=True)
        for index, start, end in sorted(matches, key=lambda match: (match[1], -match[2])):
            if start >= reached and _is_a_name(text, start, end):
                found.append(self._names[index])
                reached = end
        return list(dict.fromkeys(found))


def _is_a_name(text: str, start: int, end: int) -> bool:
    # Films called 家 or 2012 would otherwise be found in every other sentence.
    if end - start == 1 or text[start:end].isdigit():
        return text[start - 1 : start] + text[end : end + 1] in _QUOTES
    return stands_alone(text, start, end)
