"""`retrieval`: the consensus of the nearest training replies, with their entities and facts replaced."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from mgcrs_data.models.base import Settings, Training
from mgcrs_data.models.facts import Facts
from mgcrs_data.models.memory import Memory, replies_of
from mgcrs_data.models.planning.tracking import TrackingModel
from mgcrs_data.models.state import read_state, write_state
from mgcrs_data.models.wording.consensus import consensus
from mgcrs_data.tasks import Example, Output


class RetrievalSettings(Settings, frozen=True):
    neighbours: Annotated[int, Meta(ge=1, le=1000)] = 20


class Retrieval(TrackingModel):
    """Plans as `linear` does, and words the act with training replies."""

    settings_type = RetrievalSettings
    settings: RetrievalSettings
    memory: Memory

    def fit(self, training: Training) -> None:
        training = self.tracked_training(training)
        self.memory = Memory.fit(training, replies_of(training, self.context), self.context)

    def predict(self, examples: Sequence[Example]) -> list[Output]:
        return self.memory.answer(self.tracked(examples), self.context, self._word)

    def _word(self, examples: Sequence[Example]) -> list[str]:
        return list(map(consensus, self.memory.neighbours.nearest(examples, self.settings.neighbours)))

    @property
    def facts(self) -> Facts:
        return self.memory.facts

    def confidence(self, examples: Sequence[Example]) -> list[float]:
        return [plan.confidence for plan in self.memory.planner.plan(self.tracked(examples), self.context)]

    def save(self, folder: Path) -> None:
        super().save(folder)
        write_state(folder / "memory.msgpack", self.memory)

    def restore(self, folder: Path) -> None:
        super().restore(folder)
        self.memory = read_state(folder / "memory.msgpack", Memory)
