"""Dialogues as a model gets them to learn from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mgcrs_data.corpus import Corpus, Dialogue, draw
from mgcrs_data.tasks.example import Sample, Task
from mgcrs_data.tasks.views import dialogue_samples


@dataclass(frozen=True)
class Material:
    """A set of dialogues that gives out samples only, so that training sees no more than prediction does."""

    _dialogues: Sequence[Dialogue] | Corpus = ()
    background: bool = False
    name: str = ""

    def __len__(self) -> int:
        return len(self._dialogues)

    def samples(self, *tasks: Task) -> list[Sample]:
        return [sample for group in self.by_dialogue(*tasks) for sample in group]

    def by_dialogue(self, *tasks: Task) -> Iterator[list[Sample]]:
        """The samples of each dialogue that has any."""
        for dialogue in self._dialogues:
            if group := list(dialogue_samples(dialogue, tasks, self.background)):
                yield group

    def at_most(self, count: int, seed: int) -> "Material":
        """A seeded draw, for a model that cannot afford the whole set."""
        if len(self) <= count:
            return self
        return Material(draw(self._dialogues, count, seed), self.background, self.name)
