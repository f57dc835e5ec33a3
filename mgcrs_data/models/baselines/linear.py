"""`linear`: TF-IDF and linear models for type and goal, and rankers for topics, attributes and items."""

from collections.abc import Sequence
from pathlib import Path

from mgcrs_data.models.base import Training
from mgcrs_data.models.planning.planner import Planner
from mgcrs_data.models.planning.tracking import TrackingModel
from mgcrs_data.models.state import read_state, write_state
from mgcrs_data.tasks import Example, Output


class Linear(TrackingModel):
    """The planner alone."""

    tasks = ("nlu", "dap", "goal", "topic", "item")
    planner: Planner

    def fit(self, training: Training) -> None:
        self.planner = Planner.fit(self.tracked_training(training), self.context)

    def predict(self, examples: Sequence[Example]) -> list[Output]:
        plans = self.planner.plan(self.tracked(examples), self.context)
        return [plan.output(example) for example, plan in zip(examples, plans, strict=True)]

    def confidence(self, examples: Sequence[Example]) -> list[float]:
        return [plan.confidence for plan in self.planner.plan(self.tracked(examples), self.context)]

    def save(self, folder: Path) -> None:
        super().save(folder)
        write_state(folder / "planner.msgpack", self.planner)

    def restore(self, folder: Path) -> None:
        super().restore(folder)
        self.planner = read_state(folder / "planner.msgpack", Planner)
