"""What a board shows, in no particular form."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from mgcrs_data.bench.board.published import Paper
from mgcrs_data.bench.result import Result
from mgcrs_data.metrics import Score
from mgcrs_data.tasks import Sample

Mark = Literal["", "leader", "tie"]


class Cell(NamedTuple):
    """A mean over seeds. `spread` is their standard deviation, and `p` tests it against the leader."""

    score: Score
    spread: float | None = None
    mark: Mark = ""
    p: float | None = None


class Flag(NamedTuple):
    """Why an entry is not ranked."""

    kind: Literal["mismatch", "unverified"]
    message: str


@dataclass(eq=False)
class Entry:
    """One system in one group: the runs that differ in their seed alone."""

    results: list[Result]
    folders: list[str]
    flag: Flag | None = None
    variant: str = ""  # What tells it from other entries of its model.

    @property
    def result(self) -> Result:
        return self.results[0]

    @property
    def name(self) -> str:
        return f"{self.result.model} ({self.variant})" if self.variant else self.result.model

    @property
    def seeds(self) -> list[int]:
        return [result.seed for result in self.results]

    @property
    def pretraining(self) -> str:
        return ", ".join(data.name for data in self.result.data.pretrain)

    def seconds(self, stage: Literal["train", "predict"]) -> float | None:
        times = [time for result in self.results if (time := getattr(result.seconds, stage)) is not None]
        return sum(times) / len(times) if times else None


class Column(NamedTuple):
    metric: str
    cells: dict[Entry, Cell]
    ranked: bool = True


class SliceRow(NamedTuple):
    value: str
    n: int
    cells: dict[Entry, Cell]


class Case(NamedTuple):
    """One test example, its gold output, and each entry's output with its score from 0 to 1."""

    sample: Sample
    gold: str
    outputs: dict[Entry, tuple[str, float]]


@dataclass
class Section:
    """The scores of one task. Any other measure of the entries, such as ratings, can be a section too."""

    name: str
    description: str
    n: int
    entries: list[Entry]  # Best first, by the headline.
    columns: list[Column]
    headline: Column
    unparsed: dict[Entry, int] = field(default_factory=dict)
    slices: dict[str, list[SliceRow]] = field(default_factory=dict)  # Of the headline.
    cases: list[Case] = field(default_factory=list)
    unit: str = "turns"  # What `n` counts.
    best: float = 1  # The top of the scale.


@dataclass
class Group:
    """Entries that may be ranked against each other."""

    title: str
    signature: str
    oracle: bool
    facts: dict[str, str]
    entries: list[Entry]
    sections: list[Section]
    has_baseline: bool


class Plot(NamedTuple):
    """One task's headline over the number of shots. A line has a score, or None, for each of `shots`."""

    task: str
    metric: str
    lines: dict[str, list[Score | None]]


class Curve(NamedTuple):
    title: str
    shots: list[str]
    plots: list[Plot]


class Board(NamedTuple):
    title: str
    groups: list[Group]
    curves: list[Curve]
    papers: list[Paper]

    @property
    def corpora(self) -> set[str]:
        return {name for group in self.groups for name in group.entries[0].result.data.test.corpora}

    @property
    def flagged(self) -> list[Entry]:
        return [entry for group in self.groups for entry in group.entries if entry.flag]
