"""What a model is to the benchmark."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import msgspec

from mgcrs_data.corpus import Item
from mgcrs_data.tasks import TASKS, Example, History, Material, Output, Sample, ScoredTask

if TYPE_CHECKING:
    from mgcrs_data.graph import Graph


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What `--set` can change. A model that has settings declares them in a subclass."""


@dataclass(frozen=True, eq=False)
class Context:
    """What a model has at hand from its creation on, in training and in prediction."""

    language: str = "zh"
    tasks: tuple[ScoredTask, ...] = TASKS
    seed: int = 0
    catalogue: tuple[Item, ...] = ()
    graph: Graph | None = None
    history: History = "gold"


@dataclass(frozen=True)
class Training:
    """What a model may learn from. In a zero-shot run, `train` and `dev` are empty."""

    train: Material = field(default_factory=Material)
    dev: Material = field(default_factory=Material)
    pretrain: tuple[Material, ...] = ()
    # A folder that outlives a killed run and is given to its next attempt.
    checkpoints: Path | None = None

    @property
    def best_at_hand(self) -> tuple[Material, ...]:
        """For a model that learns in one stage: the training set, or without one, the pre-training sets."""
        return (self.train,) if len(self.train) else self.pretrain

    def mapped(self, change: Callable[[Material], Material]) -> Training:
        return Training(
            change(self.train), change(self.dev), tuple(map(change, self.pretrain)), self.checkpoints
        )


class Likelihood(NamedTuple):
    """The negative log-likelihood of a gold reply, summed over its tokens, and their number."""

    loss: float
    tokens: int


class Hardware(NamedTuple):
    """Where a model computes, and in which number format."""

    device: str = "unknown"
    precision: str = "unknown"


CPU = Hardware("cpu", "float32")


class Model(ABC):
    """Implement `predict`, and whatever else the model can do."""

    tasks: ClassVar[tuple[ScoredTask, ...]] = TASKS
    settings_type: ClassVar[type[Settings]] = Settings

    def __init__(self, settings: Settings, context: Context) -> None:
        self.settings = settings
        self.context = context

    def fit(self, training: Training) -> None:  # noqa: B027
        """Learn. A model that needs no training leaves this as it is."""

    @abstractmethod
    def predict(self, examples: Sequence[Example]) -> list[Output]:
        """One output per example, in order. No output may depend on another of the examples."""

    def confidence(self, examples: Sequence[Example]) -> list[float] | None:
        """For `nlu` and `dap` examples: the probability of each predicted act, if the model can tell."""
        return None

    def likelihood(self, samples: Sequence[Sample]) -> list[Likelihood] | None:
        """For `nlg` and `response` samples: what perplexity is made of, if the model can tell."""
        return None

    def hardware(self) -> Hardware:
        """What a result records of where the model ran."""
        return Hardware()

    def save(self, folder: Path) -> None:  # noqa: B027
        """Write what `fit` learned into an existing folder, as data and never as a pickle."""

    def restore(self, folder: Path) -> None:  # noqa: B027
        """Read what `save` wrote, in place of `fit`."""
