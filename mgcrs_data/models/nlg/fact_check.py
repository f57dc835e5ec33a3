"""Whether a reply states its item and facts, and has no number, title or name of another dialogue."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from mgcrs_data.graph.names import Matcher, fold, title_of
from mgcrs_data.models.lookup import guesses_facts
from mgcrs_data.models.nlg.reply_index import entities_of
from mgcrs_data.models.slots import QUOTED, relation_kind, slots_of, template
from mgcrs_data.tasks import Example, Sample, topics_of

_NUMBER = re.compile(r"\d+(?:\.\d+)?")
# A fact counts as stated if its value's start is, since a long one is often cut short.
_VALUE_START = 6


class FactCheck(Struct, dict=True):
    known: list[str]  # The entities of the training dialogues.
    optional: frozenset[str]  # The relations whose values training replies often leave unsaid.

    @classmethod
    def fit(cls, samples: Sequence[Sample], stated_share: float) -> FactCheck:
        stated = defaultdict(list)
        for sample in samples:
            for triple in sample.example.knowledge:
                parts = template(sample.answer.text, {"object": triple.object}, loosely=True)
                stated[relation_kind(triple)].append(any(part.slot for part in parts))
        return cls(
            sorted({name for sample in samples for name in entities_of(sample.labelled)}),
            frozenset(kind for kind, said in stated.items() if sum(said) < stated_share * len(said)),
        )

    @cached_property
    def _finder(self) -> Matcher:
        return Matcher(self.known)

    def judge(self, example: Example) -> Callable[[str], bool]:
        """A test for the replies to an `nlg` example."""
        given = fold(" | ".join(_given(example)))
        numbers = {float(number) for number in _NUMBER.findall(given)}
        guessing = guesses_facts(example)
        starts = [fold(triple.object[:_VALUE_START]) for triple in example.knowledge]
        offered = fold(title_of(example.items[0].title)) if example.items else ""
        due = any(relation_kind(triple) not in self.optional for triple in example.knowledge)

        def faithful(reply: str) -> bool:
            text = fold(reply)
            if offered not in text or (due and not any(start in text for start in starts)):
                return False
            named = [*self._finder.find(reply), *QUOTED.findall(reply)]
            return all(fold(title_of(name)) in given for name in named) and (
                guessing or numbers.issuperset(map(float, _NUMBER.findall(reply)))
            )

        return faithful


def _given(example: Example) -> Iterator[str]:
    yield example.situation or ""
    yield from topics_of(example.acts)
    yield from (item.name for item in example.items)
    yield from (part for t in example.knowledge for part in (t.subject, t.relation, t.object))
    yield from (turn.text for turn in example.history[-2:])
    yield from (topic for turn in example.history for topic in topics_of(turn.acts))
    yield from slots_of(example).values()
