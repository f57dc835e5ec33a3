"""Dialogues as a model gets them to learn from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from mgcrs_data.corpus import Corpus, Dialogue, draw
from mgcrs_data.tasks.example import History
from mgcrs_data.tasks.views import Sample, samples

Edit = Callable[[list[Sample]], list[Sample]]


@dataclass(frozen=True)
class Material:
    """A set of dialogues that gives out samples only, so that training sees no more than prediction does."""

    _dialogues: Sequence[Dialogue] | Corpus = ()
    background: bool = False
    name: str = ""
    history: History = "gold"
    _edit: Edit = list
    _read: set[bool] = field(default_factory=set)  # Shared with the draws and edits that are made of it.

    def __len__(self) -> int:
        return len(self._dialogues)

    @property
    def was_read(self) -> bool:
        """Whether it has given out any sample."""
        return bool(self._read)

    def samples(self, *tasks: str) -> list[Sample]:
        return [sample for group in self.by_dialogue(*tasks) for sample in group]

    def by_dialogue(self, *tasks: str) -> Iterator[list[Sample]]:
        """The samples of each dialogue that has any."""
        for dialogue in self._dialogues:
            if group := samples([dialogue], tasks, self.background, self.history):
                self._read.add(True)
                yield self._edit(group)

    def at_most(self, count: int, seed: int) -> Material:
        """A seeded draw, for a model that cannot afford the whole set."""
        return self if len(self) <= count else replace(self, _dialogues=draw(self._dialogues, count, seed))

    def edited(self, edit: Edit) -> Material:
        """The same dialogues, with the samples of each passed through `edit`."""
        return replace(self, _edit=lambda group: edit(self._edit(group)))
