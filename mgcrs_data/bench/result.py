"""What `result.json` holds."""

from typing import Any

from msgspec import Struct

from mgcrs_data.metrics import Score
from mgcrs_data.tasks import TaskName

FORMAT_VERSION = 3


class Scores(Struct, frozen=True):
    """The scores of `n` examples. A metric that covers none of them is left out."""

    n: int
    metrics: dict[str, Score]


class TaskScores(Scores, frozen=True):
    """One task: its scores, how many outputs were null, and its scores by slice and by the slice's value."""

    unparsed: int = 0
    slices: dict[str, dict[str, Scores]] = {}


class DataSet(Struct, frozen=True):
    """Dialogues that a run used. The hash covers their content and labels, not their file or order."""

    name: str
    hash: str
    dialogues: int
    corpora: tuple[str, ...]


class Data(Struct, frozen=True):
    """What a run had. `train` is the whole pool; `drawn` has the ids of the dialogues that the model got.

    `facts` is the hash of the graph that `fact_precision` was judged by, beside the test set's triples.
    `unused` has the hashes of a graph or pre-training sets that were given, and that the model never read.
    """

    test: DataSet
    train: DataSet | None = None
    dev: DataSet | None = None
    pretrain: tuple[DataSet, ...] = ()
    drawn: tuple[str, ...] = ()
    facts: str | None = None
    unused: tuple[str, ...] = ()

    @property
    def extra_hashes(self) -> tuple[str | None, ...]:
        """Of the data that a signature leaves out: dev, then each pre-training set."""
        return (self.dev.hash if self.dev else None, *(data.hash for data in self.pretrain))


class Seconds(Struct, frozen=True):
    """Wall time. It is null for predictions that were made elsewhere."""

    train: float | None = None
    predict: float | None = None


class Environment(Struct, frozen=True):
    """How a result was made. `commit` ends in `-dirty` if files had been edited, and is null for a wheel."""

    version: str
    commit: str | None
    device: str
    precision: str
    processes: int


class Result(Struct, frozen=True, kw_only=True):
    """The scores of one run. Runs with one signature are comparable.

    An `oracle` run had triples that are known only from test dialogues. An `external` run is of
    predictions that were made elsewhere, so its signature says what its maker declared.
    """

    format_version: int = FORMAT_VERSION
    model: str
    seed: int
    signature: str
    oracle: bool = False
    external: bool = False
    backbone: str | None = None
    settings: dict[str, Any] = {}
    environment: Environment | None = None  # Format 1 has none.
    seconds: Seconds
    tasks: dict[TaskName, TaskScores]
    data: Data
