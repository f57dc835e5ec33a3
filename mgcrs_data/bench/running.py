"""One run: train a model, predict the test set, score it, and keep it all in a folder."""

import logging
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from hashlib import sha256
from io import StringIO
from pathlib import Path
from time import perf_counter
from typing import Any

import msgspec

from mgcrs_data import __version__
from mgcrs_data.bench.answering import answer, converse
from mgcrs_data.bench.conditions import Conditions
from mgcrs_data.bench.environment import environment
from mgcrs_data.bench.folder import LOG, SETTINGS, new_run, write_json
from mgcrs_data.bench.result import Result, Seconds
from mgcrs_data.bench.selection import (
    TaskRequest,
    model_tasks,
    named_tasks,
    tasks_to_learn,
)
from mgcrs_data.errors import UsageError
from mgcrs_data.models import DEFAULT_MODEL, Model, processes, resolve, save_model
from mgcrs_data.output import StrPath, require_new_folder
from mgcrs_data.tasks import get_task

_log = logging.getLogger(__name__)


def run(
    model: str | type[Model] = DEFAULT_MODEL,
    *,
    output: StrPath,
    tasks: TaskRequest = None,
    settings: Mapping[str, Any] | None = None,
    **options: Any,
) -> Result:
    """What `mgcrs bench run` does. `options` are the arguments of `Conditions`, such as `test` and `train`.

    Everything that can be refused is refused before training starts.
    """
    processes.on_main(lambda: require_new_folder(output))
    if options.get("train") is None and options.get("shots") is None:
        raise UsageError("give --train, or --shots 0 for a zero-shot run")
    recipe = resolve(model, settings)
    with _recorded() as log:
        conditions = Conditions(**options)
        test, seed, pipeline = conditions.test, conditions.seed, conditions.pipeline
        possible = model_tasks(tasks, recipe, pipeline)
        conditions.warn_of_oracle()
        chosen = conditions.posed(possible, named_tasks(tasks) is not None)
        system = recipe.create(conditions.context(tasks_to_learn(chosen, recipe, pipeline)))
        values, given = msgspec.to_builtins(system.settings), conditions.inputs()
        resolved = {
            "version": __version__,
            "model": recipe.model,
            "settings": values,
            "seed": seed,
            "tasks": chosen,
        }
        with _checkpoints(Path(output), [resolved, given, conditions.catalogue]) as checkpoints:
            _log.info(f"{recipe.name}: training on {len(given.data.drawn):,} dialogues")
            started = perf_counter()
            system.fit(conditions.training(checkpoints))
            training_time = perf_counter() - started
            # The tests hold every model of the registry to the contract that this order enforces.
            at_once = not recipe.user_classes
            answers, predicting_time = answer(system, conditions.samples(chosen), pipeline, at_once)
            for task in (task for task in chosen if get_task(task).is_interactive):
                started = perf_counter()
                answers += converse(system, conditions.simulation, task)
                predicting_time += perf_counter() - started
            used = conditions.inputs(_unused(conditions, recipe.name))
            scores, evidence = conditions.score(answers)
            result = Result(
                model=recipe.name,
                seed=seed,
                signature=used.signature,
                oracle=used.oracle,
                backbone=str(values["backbone"]) if values.get("backbone") else None,
                settings=values,
                environment=environment(system.hardware()),
                seconds=Seconds(round(training_time, 3), round(predicting_time, 3)),
                tasks=scores,
                data=used.data,
            )
            _log.info(f"trained in {training_time:.1f} s, predicted in {predicting_time:.1f} s")
            dev_hash, *pretrain_hashes = used.data.extra_hashes
            resolved |= {"signature": used.signature, "dev": dev_hash, "pretrain": pretrain_hashes}

            def write() -> None:
                with new_run(output, result, answers, test, evidence) as folder:
                    save_model(system, recipe, folder)
                    write_json(folder / SETTINGS, resolved)
                    (folder / LOG).write_text(log.getvalue(), encoding="utf-8", errors="replace")

            processes.on_main(write)
    return result


def _unused(conditions: Conditions, model: str) -> list[str]:
    """The hashes of the graph and the pre-training sets that no process has read."""
    first, *others = processes.on_each(conditions.unread)
    unused = {key: name for key, name in first.items() if all(key in other for other in others)}
    for name in unused.values():
        _log.warning(f"{model} did not use {name}, so its result does not say that it had it")
    return list(unused)


@contextmanager
def _checkpoints(output: Path, determinants: object) -> Iterator[Path | None]:
    """A hidden folder beside the run that the same run finds again, unless it has succeeded."""
    if not processes.is_main():
        yield None
        return
    key = sha256(msgspec.json.encode(determinants, order="sorted")).hexdigest()[:16]
    folder = output.resolve().with_name(f".checkpoints-{key}")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield folder
    except BaseException:
        with suppress(OSError):
            folder.rmdir()  # Only if there is nothing to resume from.
        raise
    shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _recorded() -> Iterator[StringIO]:
    """Everything that the package logs inside the block."""
    logger, handler = logging.getLogger("mgcrs_data"), logging.StreamHandler(StringIO())
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    # Having a handler turns off Python's own printing of warnings, so that one is added too.
    handlers = [handler, *([] if logger.hasHandlers() or not logging.lastResort else [logging.lastResort])]
    level = logger.level
    logger.setLevel(min(logger.getEffectiveLevel(), logging.INFO))
    for one in handlers:
        logger.addHandler(one)
    try:
        yield handler.stream
    finally:
        logger.setLevel(level)
        for one in handlers:
            logger.removeHandler(one)
