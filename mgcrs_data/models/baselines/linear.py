"""`linear`: TF-IDF and linear models for type and goal, and rankers for topics, attributes and items."""

from collections.abc import Sequence
from pathlib import Path

from mgcrs_data.models.base import Model, Training
from mgcrs_data.models.planning.planner import Planner
from mgcrs_data.models.state import read_state, write_state
from mgcrs_data.tasks import Example, Output


class Linear(Model):
    """The planner alone."""

    tasks = ("nlu", "dap", "goal", "topic", "item")
    planner: Planner

    def fit(self, training: Training) -> None:
        self.planner = Planner.fit(training, self.context)

    def predict(self, examples: Sequence[Example]) -> list[Output]:
        plans = self.planner.plan(examples, self.context)
        return [plan.output(example) for example, plan in zip(examples, plans, strict=True)]

    def confidence(self, examples: Sequence[Example]) -> list[float]:
        return [plan.confidence for plan in self.planner.plan(examples, self.context)]

    def save(self, folder: Path) -> None:
        write_state(folder / "planner.msgpack", self.planner)

    def restore(self, folder: Path) -> None:
        self.planner = read_state(folder / "planner.msgpack", Planner)
