"""What a board shows, in no particular form."""

from dataclasses import dataclass, field
from hashlib import sha256
from typing import Literal, NamedTuple

from mgcrs_data.bench.board.outputs import Outputs
from mgcrs_data.bench.board.published import Paper
from mgcrs_data.bench.result import Result
from mgcrs_data.bench.signature import Signature
from mgcrs_data.corpus import Corpus
from mgcrs_data.metrics import Score

Mark = Literal["", "leader", "tie"]
# These are shown and not ranked: `ppl` depends on the tokenizer, and `turns` on which wishes were met.
LOWER_IS_BETTER = ("ppl", "turns")


class Cell(NamedTuple):
    """A mean over seeds. `spread` is their standard deviation, and `p` tests it against the leader."""

    score: Score
    spread: float | None = None
    mark: Mark = ""
    p: float | None = None

    def own_n(self, total: int) -> int | None:
        """How many examples its metric scores, unless that is all of them."""
        return None if self.score.n == total else self.score.n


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
    variant: str = ""  # What tells its system from others of its model, in the same words in every group.
    qualifier: str = ""  # What tells it from other entries of its system in its group.

    @property
    def result(self) -> Result:
        return self.results[0]

    @property
    def signature(self) -> Signature:
        return Signature.parse(self.result.signature)

    @property
    def system(self) -> str:
        return f"{self.result.model} ({self.variant})" if self.variant else self.result.model

    @property
    def details(self) -> str:
        return ", ".join(filter(None, [self.variant, self.qualifier]))

    @property
    def name(self) -> str:
        return f"{self.result.model} ({self.details})" if self.details else self.result.model

    @property
    def shots(self) -> int:
        """The number of dialogues that it trained on, or -1 if that is unknown."""
        shots = self.signature.shots
        return int(shots) if shots.isdecimal() else len(self.result.data.drawn) if shots == "all" else -1

    @property
    def seeds(self) -> list[int]:
        return [result.seed for result in self.results]

    @property
    def pretraining(self) -> str:
        return ", ".join(data.name for data in self.result.data.pretrain)

    @property
    def pretraining_note(self) -> str:
        """A run under the earlier rules recorded what it was given, and not what it read."""
        words = "offered {} for pre-training" if self.signature.earlier_rules else "pre-trained on {}"
        return self.pretraining and words.format(self.pretraining)

    def seconds(self, stage: Literal["train", "predict"]) -> float | None:
        times = [time for result in self.results if (time := getattr(result.seconds, stage)) is not None]
        return sum(times) / len(times) if times else None


class Column(NamedTuple):
    metric: str
    cells: dict[Entry, Cell]
    ranked: bool = True

    @property
    def lower_is_better(self) -> bool:
        return self.metric in LOWER_IS_BETTER


class SliceRow(NamedTuple):
    value: str
    n: int
    cells: dict[Entry, Cell]


@dataclass
class Section:
    """The scores of one task. Any other measure of the entries, such as ratings, can be a section too."""

    name: str
    description: str
    n: int
    entries: list[Entry]  # Best first, by the headline.
    columns: list[Column]
    headline: Column
    notes: list[str] = field(default_factory=list)
    unparsed: dict[Entry, float] = field(default_factory=dict)  # A mean over seeds.
    slices: dict[str, list[SliceRow]] = field(default_factory=dict)  # Of the headline.
    outputs: dict[Entry, list[Outputs]] = field(default_factory=dict)  # Of each seed.
    unit: str = "turns"  # What `n` counts.
    best: float = 1  # The top of the scale.

    def own_sizes(self, entry: Entry) -> list[int | None]:
        """Its `own_n` in each column."""
        return [one.cells[entry].own_n(self.n) if entry in one.cells else None for one in self.columns]


@dataclass
class Group:
    """Entries that may be ranked against each other."""

    entries: list[Entry]
    sections: list[Section]
    test: Corpus | None  # None if no run could be verified.
    notes: list[str]
    has_baseline: bool
    title: str = ""

    @property
    def result(self) -> Result:
        """One of its results, for what they all share."""
        return self.entries[0].result

    @property
    def signature(self) -> str:
        return self.result.signature

    @property
    def oracle(self) -> bool:
        return self.result.oracle

    @property
    def key(self) -> str:
        """Its name in a page's address. It stays when the board is written again with other runs."""
        return "g" + sha256(f"{self.signature}{self.oracle}".encode()).hexdigest()[:7]

    @property
    def facts(self) -> dict[str, str]:
        sets = {"test": self.result.data.test, "train": self.result.data.train}
        facts = {name: f"{data.name}, {data.dialogues:,} dialogues" for name, data in sets.items() if data}
        return facts | {"protocol": self.entries[0].signature.protocol}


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
    left_out: dict[str, str]  # Why each run that could not be read is missing.

    @property
    def corpora(self) -> set[str]:
        return {name for group in self.groups for name in group.result.data.test.corpora}

    @property
    def flagged(self) -> list[Entry]:
        return [entry for group in self.groups for entry in group.entries if entry.flag]
