"""Whether a reply states its item and facts, and has no number, title or name of another dialogue."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from mgcrs_data.graph.entities import Entities
from mgcrs_data.graph.mentions import QUOTED, capitalised_names, readings_of, values_in
from mgcrs_data.graph.names import Matcher, fold, title_of
from mgcrs_data.models.base import Settings, Share
from mgcrs_data.models.history import RECENT, latest_text, recent_topics
from mgcrs_data.models.nlg.reply_index import entities_of
from mgcrs_data.models.slots import relation_kind, slots_of, template
from mgcrs_data.tasks import Example, Sample, topics_of

_PRONOUN = re.compile(
    r"(?i)(?P<he>\b(?:he|him|his)\b|(?<![其吉])他(?![们人家]))|(?P<she>\b(?:she|her)\b|她(?!们))"
)
_SPELLED_NUMBER = re.compile(
    r"(?i)(?:[一二两三四五六七八九十百千]{2,}|[二两三四五六七八九十])(?=[点岁届年月号元块分座次]|厘米|公斤)"
    r"|\b(?:three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif)ty|hundred)\b"
)
# Text of another language, by whether the dialogue is in Chinese.
_FOREIGN = {True: re.compile(r"[A-Za-z]+(?: [A-Za-z]+)+"), False: re.compile(r"[\u3400-\u9fff]+")}
# A fact counts as stated if its value's start is, since a long one is often cut short.
_VALUE_START = 6


class FactCheckSettings(Settings, frozen=True, kw_only=True):
    stated_share: Share = 0.8  # A fact must be stated if this share of its relation's were in training.


class FactCheck(Struct, dict=True):
    known: list[str]  # The entities of the training dialogues.
    optional: frozenset[str]  # The relations whose values training replies often leave unsaid.
    genders: dict[str, str] = {}  # Whether training calls an entity he or she.

    @classmethod
    def fit(cls, samples: Sequence[Sample], stated_share: float) -> FactCheck:
        stated, genders = defaultdict(list), defaultdict[str, Counter[str]](Counter)
        for sample in samples:
            for topic in topics_of(sample.example.acts):
                genders[topic].update(_genders(sample.answer.text))
            for triple in sample.example.knowledge:
                parts = template(sample.answer.text, {"object": triple.object}, loosely=True)
                stated[relation_kind(triple)].append(any(part.slot for part in parts))
        return cls(
            sorted({name for sample in samples for name in entities_of(sample.labelled)}),
            frozenset(kind for kind, said in stated.items() if sum(said) < stated_share * len(said)),
            {name: seen.most_common(1)[0][0] for name, seen in genders.items() if seen},
        )

    @cached_property
    def _finder(self) -> Matcher:
        return Matcher(self.known)

    def judge(self, example: Example, entities: Entities | None) -> Callable[[str], bool]:
        """A test for the replies to an `nlg` example."""
        own = " | ".join(_own(example))
        recent = [turn.text for turn in example.history[-2:]]
        topics = [topic for turn in example.history[-RECENT:] for topic in topics_of(turn.acts)]
        given = fold(" | ".join([own, *recent, *topics]))
        figures = readings_of(own) | readings_of(latest_text(example))
        starts = [fold(triple.object[:_VALUE_START]) for triple in example.knowledge]
        offered = fold(title_of(example.items[0].title)) if example.items else ""
        due = any(relation_kind(triple) not in self.optional for triple in example.knowledge)
        pronouns = self._pronouns(example, own)

        def faithful(reply: str) -> bool:
            text = fold(reply)
            if offered not in text or (due and not any(start in text for start in starts)):
                return False
            if not _genders(reply) <= pronouns or not all(
                any(map(v.numbers.issubset, figures)) for v in values_in(reply)
            ):
                return False
            if any(number not in own for number in _SPELLED_NUMBER.findall(reply)):
                return False
            named = [*self._finder.find(reply), *QUOTED.findall(reply), *capitalised_names(reply)]
            named += _FOREIGN[example.language == "zh"].findall(reply)
            named += entities.names_in(reply) if entities else ()
            return all(fold(title_of(name)) in given for name in named)

        return faithful

    def _pronouns(self, example: Example, own: str) -> set[str]:
        """Those that training used for the turn's subject, or else those that the dialogue has just used."""
        names = [
            *topics_of(example.acts),
            *(fact.subject for fact in example.knowledge),
            *recent_topics(example)[:2],
        ]
        known = [self.genders[name] for name in names if name in self.genders]
        return {*known[:1], *_genders(own)} or _genders(" ".join(turn.text for turn in example.history[-4:]))


def _genders(text: str) -> set[str]:
    return {match.lastgroup or "" for match in _PRONOUN.finditer(text)}


def _own(example: Example) -> Iterator[str]:
    """What the turn is given to say."""
    yield example.situation or ""
    yield from topics_of(example.acts)
    yield from (item.name for item in example.items)
    yield from (part for t in example.knowledge for part in (t.subject, t.relation, t.object))
    yield from slots_of(example).values()
