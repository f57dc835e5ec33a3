"""Scoring a finished run again from its folder, and holding its stored result against that."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from mgcrs_data.bench.fact_check import FactChecker
from mgcrs_data.bench.facts import Facts
from mgcrs_data.bench.folder import GRAPH, TEST, part_of, prediction_file, read_facts, read_test
from mgcrs_data.bench.result import Result
from mgcrs_data.bench.scoring import ScoredAnswers, by_task
from mgcrs_data.bench.signature import Signature, describe
from mgcrs_data.corpus import Dialogue
from mgcrs_data.dialogue.simulation import Judge
from mgcrs_data.errors import DataError
from mgcrs_data.files import InputFile
from mgcrs_data.graph import Graph
from mgcrs_data.graph.entities import Entities
from mgcrs_data.metrics.lines import HASH_LENGTH
from mgcrs_data.output import StrPath
from mgcrs_data.tasks import Sample, TaskName, get_task
from mgcrs_data.tasks.outputs import REPLY


class Rescorer:
    """Reads each test set once, however many runs share it."""

    def __init__(self) -> None:
        self._hashes: dict[str, str] = {}  # Of a test set, by that of its file.
        self._dialogues: dict[str, list[Dialogue]] = {}
        self._samples: dict[tuple[Signature, TaskName], list[Sample]] = {}
        self._checkers: dict[str, FactChecker] = {}  # Of the runs without a graph, by their test file.
        self._judges: dict[str, Judge] = {}  # By their graph's file.

    def rescore(self, run: StrPath, result: Result) -> dict[TaskName, ScoredAnswers]:
        signature = Signature.parse(result.signature)
        file = InputFile.at(part_of(run, TEST)).sha256()
        if self._test_hash(run, file) != signature.test:
            raise DataError(f"the {TEST} of {run} does not match its signature")
        view = signature._replace(protocol="", train="", shots="", kg="", pipeline="")
        for task in result.tasks:
            if (view, task) not in self._samples:
                self._samples[view, task] = view.samples(self._dialogues[signature.test], [task])
        posed = [sample for task in result.tasks for sample in self._samples[view, task]]
        checked = not signature.earlier_rules and any(get_task(task).output is REPLY for task in result.tasks)
        checker = self._checker(run, result, file) if checked else None
        judge = (
            self._judge(run, result) if any(get_task(task).is_interactive for task in result.tasks) else None
        )
        scored = by_task(
            prediction_file(run).answers(posed, result.tasks), signature.protocol, checker, judge
        )
        if extra := [task for task in result.tasks if task not in scored]:
            raise DataError(f"{run} has scores of {extra[0]}, and its test set has no example of it")
        return scored

    def _judge(self, run: StrPath, result: Result) -> Judge:
        file = InputFile.at(path := part_of(run, GRAPH)).sha256()
        if file not in self._judges:
            self._judges[file] = Judge(Entities(Graph.load(path)))
        if self._judges[file].entities.graph.digest[:HASH_LENGTH] != result.data.facts:
            raise DataError(f"the {GRAPH} of {run} is not the graph that its result names")
        return self._judges[file]

    def _checker(self, run: StrPath, result: Result, file: str) -> FactChecker:
        if result.data.facts:
            return FactChecker(Facts.of_corpus(read_test(run), read_facts(run)))
        if file not in self._checkers:
            self._checkers[file] = FactChecker(Facts.of_corpus(read_test(run)))
        return self._checkers[file]

    def _test_hash(self, run: StrPath, file: str) -> str:
        if file not in self._hashes:
            dialogues = list(read_test(run))
            self._hashes[file] = describe(TEST, dialogues).hash
            self._dialogues.setdefault(self._hashes[file], dialogues)
        return self._hashes[file]


def mismatches(result: Result, scored: Mapping[TaskName, ScoredAnswers]) -> list[str]:
    """Each stored figure that the predictions do not give."""
    again = {task: answers.scores() for task, answers in scored.items()}
    return list(_differences("", msgspec.to_builtins(result.tasks), msgspec.to_builtins(again)))


def _differences(path: str, stored: Any, again: Any) -> Iterator[str]:
    """Only what is stored counts, so that a later release may add metrics and slices."""
    if isinstance(stored, dict):
        for key, value in stored.items():
            yield from _differences(f"{path} {key}", value, (again or {}).get(key))
    elif stored is None and path.endswith(" n"):
        return  # Format 1 did not count a metric's examples.
    elif stored != again and (
        None in (stored, again) or not math.isclose(stored, again, rel_tol=1e-6, abs_tol=1e-9)
    ):
        claimed, found = ("nothing" if figure is None else f"{figure:.6g}" for figure in (stored, again))
        name = path.strip().replace(" metrics", "").removesuffix(" value")
        yield f"{name} is stored as {claimed}, and the predictions give {found}"
