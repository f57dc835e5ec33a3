"""What a model reads, as marked segments of text, and how that is cut to a length."""

import tomllib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import msgspec

from mgcrs_data.corpus import Act, Item, Triple, Turn
from mgcrs_data.corpus.model import DialogueType
from mgcrs_data.models.neural.spelling import Token
from mgcrs_data.models.neural.vocabulary import Vocabulary
from mgcrs_data.tasks import Example

_PARTS = ("user", "bot", "profile", "self", "situation", "knowledge", "act", "plan")
_LABELS = ("goal", "topic", "attribute", "item", "and")
MARKS = tuple(Token("mark", name) for name in (*_PARTS, *_LABELS))
MOST_FACT_TOKENS = 256


class Phrases(msgspec.Struct):
    tasks: dict[str, str]
    types: dict[DialogueType, str]


@cache
def phrases(language: str) -> Phrases:
    table = tomllib.loads(Path(__file__).with_name("phrases.toml").read_text(encoding="utf-8"))
    return msgspec.convert(table.get(language, table["en"]), Phrases)


class Segment(NamedTuple):
    """A mark, if any, and the text after it. `type` is that of the utterance, where it is known."""

    mark: str | None
    text: str = ""
    type: DialogueType | None = None


Typed = list[tuple[int, DialogueType | None]]


@dataclass(frozen=True)
class Passage:
    """A source's parts, in the order in which they are read."""

    profile: Sequence[Segment] = ()
    history: Sequence[Segment] = ()
    facts: Sequence[Segment] = ()
    request: Sequence[Segment] = ()  # The act and the prompt.

    def tokens(self, vocabulary: Vocabulary, most: int) -> Typed:
        """At most `most` tokens, unless the request alone is longer, for that is never cut.

        The facts, then the profile, are sure of half of the room that is left. History loses its oldest.
        """
        request = encoded(self.request, vocabulary)
        room = max(most - len(request), 0)
        history = _latest(self.history, vocabulary, room)
        facts = _first(self.facts, vocabulary, min(MOST_FACT_TOKENS, max(room // 2, room - len(history))))
        room -= len(facts)
        profile = _latest(self.profile, vocabulary, max(room // 2, room - len(history)))
        return profile + _end(history, room - len(profile)) + facts + request


def encoded(segments: Iterable[Segment], vocabulary: Vocabulary) -> Typed:
    tokens: Typed = []
    for mark, text, type_ in segments:
        if mark:
            tokens.append((vocabulary.add(Token("mark", mark)), type_))
        tokens += [(id_, type_) for id_ in vocabulary.encode(text)]
    return tokens


def _first(segments: Sequence[Segment], vocabulary: Vocabulary, most: int) -> Typed:
    tokens: Typed = []
    for segment in segments:
        if len(tokens) < most:
            tokens += encoded([segment], vocabulary)
    return tokens[:most]


def _latest(segments: Sequence[Segment], vocabulary: Vocabulary, most: int) -> Typed:
    tokens: Typed = []
    for segment in reversed(segments):
        if len(tokens) < most:
            tokens[:0] = encoded([segment], vocabulary)
    return _end(tokens, most)


def _end(tokens: Typed, most: int) -> Typed:
    return tokens[max(len(tokens) - most, 0) :]


def listed(mark: str | None, values: Iterable[str], type_: DialogueType | None = None) -> list[Segment]:
    """Nothing, or the values after one mark, with a mark between each two."""
    return [Segment("and" if place else mark, value, type_) for place, value in enumerate(values)]


def profile_of(example: Example) -> list[Segment]:
    """What was learned last comes last, where cutting spares it."""
    return [
        Segment(mark, " ".join([key, *(entry.value for entry in entries)]))
        for mark, profile in (("self", example.bot_profile), ("profile", example.profile))
        for key, entries in groupby(profile, lambda entry: entry.key)
    ]


def utterance_of(turn: Turn) -> Segment:
    return Segment(turn.speaker, turn.text, turn.acts[0].type if turn.acts else None)


def facts_of(triples: Iterable[Triple], type_: DialogueType | None = None) -> list[Segment]:
    return [Segment("knowledge", f"{t.subject} {t.relation} {t.object}", type_) for t in triples]


def items_of(items: Iterable[Item], type_: DialogueType | None = None) -> list[Segment]:
    return listed("item", (item.name for item in items), type_)


def act_segments(act: Act, language: str, mark: str | None = None) -> Iterator[Segment]:
    yield Segment(mark, phrases(language).types[act.type], act.type)
    for name, values in (("goal", [act.goal]), ("topic", [act.topic]), ("attribute", act.attributes)):
        yield from (Segment(name, value, act.type) for value in values if value)
