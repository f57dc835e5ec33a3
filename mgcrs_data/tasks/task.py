"""The record of a task. Other code asks it, and does not branch on a task's name."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from mgcrs_data.corpus.model import Speaker, Turn
from mgcrs_data.tasks.example import Example
from mgcrs_data.tasks.outputs import REPLY, OutputType

_NOTHING_GIVEN = {"utterance": None} | dict.fromkeys(("goals", "topics", "acts", "items", "knowledge"), ())


@dataclass(frozen=True)
class Task:
    name: str
    speaker: Speaker
    output: OutputType
    # What it sees of its own turn: fields of the example, and how each is read off the turn.
    given: Mapping[str, Callable[[Turn], Any]] = field(default_factory=dict)
    # The tasks whose outputs stand in for what it is given, under `--pipeline`.
    upstream: tuple[str, ...] = ()
    # From the corpus's name, the history and the turn: the turn with only what counts as the answer.
    answer: Callable[[str, Sequence[Turn], Turn], Turn] = lambda corpus, history, turn: turn
    condition: str = ""  # What `answer` asks of a label, in words.
    is_scored: bool = True  # If not, it is for pre-training.
    # A task that a simulated user poses, and no corpus, has the model reply as it does in this other task.
    replies_by: str = ""

    @property
    def is_interactive(self) -> bool:
        return bool(self.replies_by)

    @property
    def needs(self) -> str:
        """What a corpus lacks if it has no example of the task."""
        return f"{self.speaker} turns with {self.output.label} {self.condition}".strip()

    @property
    def is_given_acts(self) -> bool:
        """Whether the turn's acts are known, so that a model need not plan them."""
        return "acts" in self.given

    @property
    def is_end_to_end(self) -> bool:
        """Whether a model must plan the turn, and then word it."""
        return self.output is REPLY and self.is_scored and not self.is_given_acts

    def given_of(self, turn: Turn) -> dict[str, Any]:
        return {name: read(turn) for name, read in self.given.items()}

    def pose(self, example: Example) -> Example:
        """Another task's example as one of this task, without what this one may not see."""
        hidden = {name: empty for name, empty in _NOTHING_GIVEN.items() if name not in self.given}
        return replace(example, task=self.name, **hidden)
