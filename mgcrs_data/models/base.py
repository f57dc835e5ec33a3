"""What a model is to the benchmark."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, NamedTuple

import msgspec
from msgspec import Meta

from mgcrs_data.corpus import Item, Turn
from mgcrs_data.errors import DataError, UsageError
from mgcrs_data.graph import Graph
from mgcrs_data.graph.entities import Entities
from mgcrs_data.tasks import TASKS, Example, History, Material, Output, Sample, TaskName

Count = Annotated[int, Meta(ge=0)]
Size = Annotated[int, Meta(ge=1)]
Share = Annotated[float, Meta(ge=0, le=1)]
Weight = Annotated[float, Meta(ge=0, le=1e6)]
Positive = Annotated[float, Meta(gt=0, le=1e6)]
_MOST_DIALOGUES = 10_000


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What `--set` can change. A model that has settings declares them in a subclass."""


@dataclass(frozen=True, eq=False)
class Context:
    """What a model has at hand from its creation on, in training and in prediction."""

    language: str = "zh"
    tasks: tuple[TaskName, ...] = TASKS
    seed: int = 0
    catalogue: tuple[Item, ...] = ()
    graph: Graph | None = None
    history: History = "gold"

    @cached_property
    def entities(self) -> Entities | None:
        """The graph by entity, made once."""
        return None if self.graph is None else Entities(self.graph)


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

    def drawn_dialogues(self, seed: int, *tasks: str) -> list[list[Sample]]:
        """By dialogue, the samples of as much of that as a part without a transformer can afford."""
        drawn = (material.at_most(_MOST_DIALOGUES, seed) for material in self.best_at_hand)
        return [group for material in drawn for group in material.by_dialogue(*tasks)]

    def drawn_samples(self, seed: int, *tasks: str) -> list[Sample]:
        return [sample for group in self.drawn_dialogues(seed, *tasks) for sample in group]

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

    tasks: ClassVar[tuple[TaskName, ...]] = TASKS
    settings_type: ClassVar[type[Settings]] = Settings

    def __init__(self, settings: Settings, context: Context) -> None:
        self.settings = settings
        self.context = context

    @property
    def learned_tasks(self) -> tuple[str, ...]:
        """Those of `tasks` that it can answer once it is trained for the tasks of its context."""
        return self.tasks

    @property
    def address_to_trust(self) -> str | None:
        """A server that would get the user's key or words. Whoever loads the model must name it first."""
        return None

    def fit(self, training: Training) -> None:  # noqa: B027
        """Learn. A model that needs no training leaves this as it is."""

    @abstractmethod
    def predict(self, examples: Sequence[Example]) -> list[Output]:
        """One output per example, in order. No output may depend on another of the examples."""

    def respond(self, examples: Sequence[Example]) -> list[Turn] | None:
        """For `response` examples: each reply with its acts, items and facts, if one pass gives them all."""
        return None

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

    def restore(self, folder: Path) -> None:
        """Read what `save` wrote, in place of `fit`."""
        refuse_unsaved(type(self), Model, "the methods save and restore")


def refuse_unsaved(cls: Any, base: Any, remedy: str) -> None:
    if cls.fit is not base.fit and cls.restore is base.restore:
        raise UsageError(f"{cls.__name__} did not save what it learned; give it {remedy}, and run it again")


def thinned[T](items: Sequence[T], most: int) -> Sequence[T]:
    """Fewer than `most` of the items, evenly spaced."""
    return items[:: len(items) // most + 1]


def by_key[T, K, R](
    items: Sequence[T], key: Callable[[T], K], work: Callable[[K, list[T]], Iterable[R]]
) -> list[R]:
    """Call `work` once for each key, with its items, and put the results in the items' order."""
    keys = list(map(key, items))
    results = {
        k: iter(work(k, [i for i, own in zip(items, keys, strict=True) if own == k]))
        for k in dict.fromkeys(keys)
    }
    try:
        return [next(results[own]) for own in keys]
    except StopIteration:
        raise DataError("the model gave fewer outputs than it was given examples") from None
