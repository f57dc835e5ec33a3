"""From folders to verified runs."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mgcrs_data.bench.board.labels import LABELS
from mgcrs_data.bench.board.model import Flag
from mgcrs_data.bench.folder import PREDICTIONS, RESULT, TEST, read_result
from mgcrs_data.bench.rescoring import Rescorer, mismatches
from mgcrs_data.bench.result import Result, TaskScores
from mgcrs_data.bench.scoring import Answer, ScoredAnswers
from mgcrs_data.bench.signature import Signature
from mgcrs_data.errors import MgcrsError, UsageError
from mgcrs_data.metrics import SCORER_VERSION, Estimate
from mgcrs_data.metrics.tally import Floats, Summed, divide
from mgcrs_data.output import StrPath
from mgcrs_data.tasks import ScoredTask

_log = logging.getLogger(__name__)


class Measured(NamedTuple):
    """What a board keeps of one task of one run. An unverified run has its stored values and no more."""

    n: int
    unparsed: int
    estimates: dict[str, Estimate]
    slices: dict[str, dict[str, tuple[int, Estimate]]]  # Of the headline metric.
    answers: list[Answer]
    quality: Floats  # Of each answer.


class Run(NamedTuple):
    folder: Path
    result: Result
    tasks: dict[ScoredTask, Measured]
    flag: Flag | None


def read_runs(paths: Iterable[StrPath]) -> Iterator[Run]:
    """Each run at these paths, once, with its scores recomputed."""
    named = [Path(path) for path in paths]
    folders = {folder.resolve(): folder for path in named for folder in _run_folders(path)}
    if not folders:
        raise UsageError(
            f"no run at {', '.join(map(str, named)) or 'all'}; a run is a folder with a {RESULT}"
        )
    rescorer = Rescorer()
    for folder in sorted(folders.values()):
        run = _verified(folder, read_result(folder), rescorer)
        if run.flag:
            _log.warning(f"{folder} is not ranked: {run.flag.message}")
        yield run


def _run_folders(path: Path) -> list[Path]:
    if not path.exists():
        raise UsageError(f"{path}: no such folder")
    if path.name == RESULT:
        return [path.parent]
    if (path / RESULT).is_file():
        return [path]
    # A hidden folder is what a killed run left behind.
    found = [file.parent for file in path.glob(f"*/{RESULT}") if not file.parent.name.startswith(".")]
    if not found:
        # Not an error, since `runs/*` also names the board that was written there.
        _log.warning(f"{path} is not a run, and is left out")
    return found


def _verified(folder: Path, result: Result, rescorer: Rescorer) -> Run:
    def as_stored(flag: Flag) -> Run:
        return Run(folder, result, {task: _stored(scores) for task, scores in result.tasks.items()}, flag)

    if (version := Signature.parse(result.signature).v) != str(SCORER_VERSION):
        return as_stored(
            Flag("unverified", f"its scorer had version {version}, and this one {SCORER_VERSION}")
        )
    if absent := [name for name in (PREDICTIONS, TEST) if not (folder / name).is_file()]:
        return as_stored(Flag("unverified", f"its scores cannot be recomputed without its {absent[0]}"))
    try:
        scored = rescorer.rescore(folder, result)
    except MgcrsError as error:
        cause = " ".join(str(error).replace(str(folder), folder.name).split("\n")[:2])
        return as_stored(Flag("mismatch", f"its result does not match its files: {' '.join(cause.split())}"))
    flag = None
    if wrong := mismatches(result, scored):
        others = f" ({len(wrong):,} figures differ)" if len(wrong) > 1 else ""
        flag = Flag("mismatch", f"its result does not match its predictions: {wrong[0]}{others}")
    return Run(folder, result, {task: _measured(task, answers) for task, answers in scored.items()}, flag)


def _stored(scores: TaskScores) -> Measured:
    estimates = {name: Estimate(score.value, None) for name, score in scores.metrics.items()}
    return Measured(scores.n, scores.unparsed, estimates, {}, [], np.empty(0))


def _measured(task: ScoredTask, scored: ScoredAnswers) -> Measured:
    headline = LABELS.tasks[task].headline
    slices = {
        name: {value: (p.n, p.estimates[headline]) for value, p in parts.items() if headline in p.estimates}
        for name, parts in scored.slices.items()
    }
    metrics = (scored.tally[name] for name in LABELS.tasks[task].quality)
    scores = np.array([metric.per_example() for metric in metrics if isinstance(metric, Summed)])
    # An example that no metric covers has nothing wrong with it.
    quality = divide(np.nansum(scores, axis=0), (~np.isnan(scores)).sum(axis=0), undefined=1.0)
    unparsed = sum(answer.output is None for answer in scored.answers)
    return Measured(len(scored.answers), unparsed, scored.estimates, slices, list(scored.answers), quality)
