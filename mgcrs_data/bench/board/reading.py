"""From folders to verified runs."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from mgcrs_data.bench.board.finding import find_runs
from mgcrs_data.bench.board.labels import LABELS
from mgcrs_data.bench.board.model import Flag
from mgcrs_data.bench.board.outputs import Outputs, outputs_of
from mgcrs_data.bench.folder import PREDICTIONS, RESULT, TEST, read_result, read_test
from mgcrs_data.bench.rescoring import Rescorer, mismatches
from mgcrs_data.bench.result import Result, TaskScores
from mgcrs_data.bench.scoring import ScoredAnswers
from mgcrs_data.bench.signature import Signature
from mgcrs_data.corpus import Corpus
from mgcrs_data.errors import DataError, MgcrsError
from mgcrs_data.metrics import SCORER_VERSION, Estimate
from mgcrs_data.output import StrPath
from mgcrs_data.tasks import TaskName, get_task
from mgcrs_data.tasks.outputs import RANKING

_log = logging.getLogger(__name__)


class Measured(NamedTuple):
    """What a board keeps of one task of one run. An unverified run has its stored values and no more."""

    n: int
    unparsed: int
    estimates: dict[str, Estimate]
    slices: dict[str, dict[str, tuple[int, Estimate | None]]]  # Their sizes, and the headline metric.
    outputs: Outputs | None


class Run(NamedTuple):
    folder: Path
    name: str
    result: Result
    tasks: dict[TaskName, Measured]
    test: Corpus | None  # Only if the scores were recomputed.
    flag: Flag | None


def read_runs(paths: Iterable[StrPath]) -> tuple[list[Run], dict[str, str]]:
    """Each run at these paths with its scores recomputed; and by name, why each of the others is left out."""
    verifier, runs, left_out = _Verifier(), [], {}
    for folder, name in find_runs(paths).items():
        try:
            if not (result := read_result(folder)).tasks:
                raise DataError(f"its {RESULT} has no scores")
        except (MgcrsError, OSError) as error:
            _log.warning(f"{folder} is left out: {error}")
            left_out[name] = _cause(error, folder, name)
            continue
        runs.append(run := verifier.verified(folder, name, result))
        if run.flag:
            _log.warning(f"{folder} is not ranked: {run.flag.message}")
    if not runs:
        raise DataError("no run could be read, so there is no board")
    return runs, left_out


class _Verifier:
    """Reads each test set once, however many runs share it."""

    def __init__(self) -> None:
        self._rescorer = Rescorer()
        self._tests: dict[str, Corpus] = {}

    def verified(self, folder: Path, name: str, result: Result) -> Run:
        def as_stored(flag: Flag) -> Run:
            return Run(folder, name, result, {t: _stored(s) for t, s in result.tasks.items()}, None, flag)

        signature = Signature.parse(result.signature)
        if signature.v != str(SCORER_VERSION) and not signature.earlier_rules:
            message = f"its scorer had version {signature.v}, and this one {SCORER_VERSION}"
            return as_stored(Flag("unverified", message))
        if absent := [part for part in (PREDICTIONS, TEST) if not (folder / part).is_file()]:
            return as_stored(Flag("unverified", f"its scores cannot be recomputed without its {absent[0]}"))
        try:
            scored = self._rescorer.rescore(folder, result)
        except (MgcrsError, OSError) as error:
            cause = _cause(error, folder, name)
            return as_stored(Flag("mismatch", f"its result does not match its files: {cause}"))
        flag = None
        if wrong := mismatches(result, scored):
            others = f" ({len(wrong):,} figures differ)" if len(wrong) > 1 else ""
            flag = Flag("mismatch", f"its result does not match its predictions: {wrong[0]}{others}")
        if signature.test not in self._tests:
            self._tests[signature.test] = read_test(folder)
        test = self._tests[signature.test]
        return Run(folder, name, result, {t: _measured(t, s, test) for t, s in scored.items()}, test, flag)


def _cause(error: Exception, folder: Path, name: str) -> str:
    """On one line, and without the folders above the run, which a published board has no reason to show."""
    lines = (str(error).replace(str(folder), name) if folder.name else str(error)).split("\n")
    return " ".join(" ".join(lines[:2]).split())


def _stored(scores: TaskScores) -> Measured:
    estimates = {name: Estimate(score.value, None, score.n) for name, score in scores.metrics.items()}
    return Measured(scores.n, scores.unparsed, estimates, {}, None)


def _measured(task: TaskName, scored: ScoredAnswers, test: Corpus) -> Measured:
    # Each kind of exchange has a metric of its own, or none.
    metrics = LABELS.tasks[task].by_turn if scored.exchanges else [LABELS.tasks[task].headline]
    slices = {
        name: {
            value: (part.n, found)
            for value, part in parts.items()
            if (found := next(filter(None, map(part.estimates.get, metrics)), None)) or not scored.exchanges
        }
        for name, parts in scored.slices.items()
    }
    unparsed = sum(answer.output is None for answer in scored.answers)
    item_names = {item.id: item.name for item in test.catalogue} if get_task(task).output is RANKING else {}
    outputs = outputs_of(task, scored, item_names)
    return Measured(len(scored.answers), unparsed, scored.estimates, slices, outputs)
