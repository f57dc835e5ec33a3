"""Whether a reply keeps to its own dialogue: no number, title or name that comes from another."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from msgspec import Struct

from mgcrs_data.graph.names import Matcher, fold, title_of
from mgcrs_data.models.wording.neighbours import entities_of, guesses_facts
from mgcrs_data.models.wording.slots import QUOTED, slots_of
from mgcrs_data.tasks import Example, Sample, topics_of

_NUMBER = re.compile(r"\d+(?:\.\d+)?")


class Names(Struct, dict=True):
    """The entities of the training dialogues."""

    known: list[str]

    @classmethod
    def fit(cls, samples: Iterable[Sample]) -> "Names":
        return cls(sorted({name for sample in samples for name in entities_of(sample.example)}))

    @cached_property
    def _finder(self) -> Matcher:
        return Matcher(self.known)

    def judge(self, example: Example) -> Callable[[str], bool]:
        """A test for the replies to an `nlg` example."""
        given = fold(" | ".join(_given(example)))
        numbers = {float(number) for number in _NUMBER.findall(given)}
        guessing = guesses_facts(example)

        def faithful(reply: str) -> bool:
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
