"""Scoring a system that runs elsewhere."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mgcrs_data.bench.conditions import Conditions, check_history, checked
from mgcrs_data.bench.environment import environment
from mgcrs_data.bench.folder import new_run
from mgcrs_data.bench.predictions import FindingsError, PredictionFile
from mgcrs_data.bench.result import Result, Seconds
from mgcrs_data.bench.scoring import Answer
from mgcrs_data.bench.selection import TaskRequest, corpus_tasks, named_tasks
from mgcrs_data.corpus import Corpus, Dialogue
from mgcrs_data.errors import UsageError
from mgcrs_data.files import find_inputs
from mgcrs_data.models import Hardware
from mgcrs_data.output import StrPath, require_new_folder
from mgcrs_data.tasks import DEFAULT_TASKS, TASKS, Example, History, TaskName, get_task, samples
from mgcrs_data.tasks.outputs import RANKING

_log = logging.getLogger(__name__)


def examples(
    test: Corpus, tasks: TaskRequest = None, background: bool = False, history: History = "gold"
) -> list[Example]:
    """What a system may see for each prediction."""
    check_history(history)
    dialogues = checked(test)
    posed = samples(dialogues, _tasks(tasks, dialogues, test.name), background, history)
    return [sample.example for sample in posed]


def score_file(
    predictions: StrPath,
    *,
    output: StrPath,
    name: str | None = None,
    tasks: TaskRequest = None,
    encoding: str | None = None,
    **declared: Any,
) -> Result:
    """Make a run of a file of predictions. The arguments of `Conditions` declare what the system had."""
    require_new_folder(output)
    with find_inputs(predictions, encoding) as files:
        if len(files) != 1:
            raise UsageError(f"{predictions} holds {len(files)} files; name the one with the predictions")
        file = PredictionFile(files[0])
    in_file = [task for task in file.tasks if not get_task(task).is_interactive]
    if len(in_file) < len(file.tasks):
        _log.warning(f"the conversations in {file.name} are not scored: only `bench run` holds them")
    if tasks is None and not in_file:
        raise FindingsError(f"{file.name} holds no predictions", file.findings)
    conditions = Conditions(**declared)
    conditions.warn_of_oracle()
    test = conditions.test
    answers = file.answers(conditions.samples(_tasks(tasks or in_file, conditions.dialogues, test.name)))
    _note_unknown_items(answers, {item.id for item in conditions.catalogue})
    inputs = conditions.inputs()
    scores, evidence = conditions.score(answers)
    result = Result(
        model=name or Path(output).resolve().name,
        seed=conditions.seed,
        signature=inputs.signature,
        oracle=inputs.oracle,
        external=True,
        environment=environment(Hardware()),
        seconds=Seconds(),
        tasks=scores,
        data=inputs.data,
    )
    with new_run(output, result, answers, test, evidence):
        return result


def _tasks(request: TaskRequest, test: Sequence[Dialogue], name: str) -> tuple[TaskName, ...]:
    named = named_tasks(request)
    if live := [task for task in named or () if get_task(task).is_interactive]:
        raise UsageError(f"{live[0]} needs a model to talk with; wrap your system in a class for `bench run`")
    return corpus_tasks(named or (DEFAULT_TASKS if request is None else TASKS), test, name, named is not None)


def _note_unknown_items(answers: Sequence[Answer], catalogue: set[str]) -> None:
    """A system that ranks names where ids are wanted would otherwise score 0 without a word."""
    ranked = (answer.output for answer in answers if get_task(answer.sample.example.task).output is RANKING)
    rankings = (output for output in ranked if isinstance(output, tuple))
    if unknown := sorted({item for ranking in rankings for item in ranking} - catalogue):
        _log.warning(f"{len(unknown):,} ranked ids, such as {unknown[0]!r}, are not in the catalogue")
