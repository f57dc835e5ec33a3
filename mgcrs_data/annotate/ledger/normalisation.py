"""One spelling for each name in a round, so that people who mean the same thing agree."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from msgspec.structs import replace

from mgcrs_data.annotate.ledger_schema import Answer, Item
from mgcrs_data.corpus import Act, ProfileEntry
from mgcrs_data.graph.names import fold

_SEPARATOR = re.compile("[,，、;；]")
_ENCLOSED = re.compile('[《『「“"]([^《》『』「」“”"]+)[》』」”"]')


class NameNormaliser:
    """A name that the form offered stays as it is. One that was typed takes the spelling on offer, whatever
    its case, width, spaces and title marks; if there is none, the commonest that was typed."""

    def __init__(self, offered: Iterable[str], typed: Iterable[str]) -> None:
        self._offered = set(offered)
        counts = Counter(name for name in typed if name not in self._offered)
        # Of equally common spellings, the one without title marks and with capitals.
        ranked = sorted(counts, key=lambda name: (bool(_ENCLOSED.fullmatch(name)), -counts[name], name))
        best = {_folded(name): name for name in reversed([*sorted(self._offered), *ranked])} if counts else {}
        self._best = {name: best[_folded(name)] for name in counts}

    def __call__(self, name: str) -> str:
        return self._best.get(name, name)


def respell(items: Sequence[Item], answers: Sequence[Answer]) -> list[Answer]:
    """The answers to a round's items in one spelling, and with each typed list of attributes taken apart."""
    given = [answer for item in items for answer in (item.suggestion, item.gold) if answer]
    relations = {name for item in items for name in item.attributes}
    relations.update(*{own for item in items for own in item.candidates.values()})
    relations.update(name for act in _acts(given) for name in act.attributes)

    def parts(names: Iterable[str]) -> Iterator[str]:
        for name in names:
            yield from [name] if name in relations else filter(None, map(str.strip, _SEPARATOR.split(name)))

    topic = NameNormaliser(chain(_topics(given), *(item.candidates for item in items)), _topics(answers))
    attribute = NameNormaliser(relations, parts(name for act in _acts(answers) for name in act.attributes))
    word = NameNormaliser(_words(given), _words(answers))

    def respelled(act: Act) -> Act:
        attributes = tuple(dict.fromkeys(map(attribute, parts(act.attributes))))
        return replace(act, topic=act.topic and topic(act.topic), attributes=attributes)

    return [
        replace(
            answer,
            acts=tuple(dict.fromkeys(map(respelled, answer.acts))),
            profile=tuple(dict.fromkeys(ProfileEntry(word(e.key), word(e.value)) for e in answer.profile)),
        )
        for answer in answers
    ]


def _folded(name: str) -> str:
    return fold(enclosed[1] if (enclosed := _ENCLOSED.fullmatch(name)) else name)


def _acts(answers: Iterable[Answer]) -> Iterator[Act]:
    return (act for answer in answers for act in answer.acts)


def _topics(answers: Iterable[Answer]) -> Iterator[str]:
    return (act.topic for act in _acts(answers) if act.topic)


def _words(answers: Iterable[Answer]) -> Iterator[str]:
    return (word for answer in answers for entry in answer.profile for word in (entry.key, entry.value))
