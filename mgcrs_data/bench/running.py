"""One run: train a model, predict the test set, score it, and keep it all in a folder."""

import logging
import math
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from hashlib import sha256
from io import StringIO
from pathlib import Path
from time import perf_counter
from typing import Any

import msgspec

from mgcrs_data import __version__
from mgcrs_data.bench.conditions import Conditions
from mgcrs_data.bench.folder import LOG, SETTINGS, new_run, write_json
from mgcrs_data.bench.predictions import typed_output
from mgcrs_data.bench.result import Result, Seconds
from mgcrs_data.bench.scoring import Answer, by_task
from mgcrs_data.bench.selection import TaskRequest, corpus_tasks, model_tasks, named_tasks, with_upstream
from mgcrs_data.corpus import Corpus
from mgcrs_data.corpus.validation import place
from mgcrs_data.errors import DataError, UsageError
from mgcrs_data.graph import Graph
from mgcrs_data.models import (
    DEFAULT_MODEL,
    Context,
    Likelihood,
    Model,
    predict_pipeline,
    processes,
    resolve,
    save_model,
)
from mgcrs_data.output import StrPath, require_new_folder
from mgcrs_data.tasks import Output, Sample, samples

_log = logging.getLogger(__name__)


def run(
    model: str = DEFAULT_MODEL,
    *,
    test: Corpus,
    output: StrPath,
    train: Corpus | None = None,
    dev: Corpus | None = None,
    pretrain: Sequence[Corpus] = (),
    graph: Graph | None = None,
    shots: int | None = None,
    seed: int = 0,
    tasks: TaskRequest = None,
    pipeline: bool = False,
    background: bool = False,
    protocol: str = "standard",
    settings: Mapping[str, Any] | None = None,
) -> Result:
    """What `mgcrs bench run` does. Everything that can be refused is refused before training starts."""
    processes.on_main(lambda: require_new_folder(output))
    if train is None and shots is None:
        raise UsageError("give --train, or --shots 0 for a zero-shot run")
    recipe = resolve(model, settings)
    possible = model_tasks(tasks, recipe, pipeline)
    with _recorded() as log:
        conditions = Conditions(
            test, train, dev, pretrain, graph, shots, seed, protocol, background, pipeline
        )
        chosen = corpus_tasks(possible, conditions.test, test.name, named_tasks(tasks) is not None)
        context = Context(
            conditions.language, with_upstream(chosen, pipeline), seed, conditions.catalogue, graph
        )
        system = recipe.create(context)
        values = msgspec.to_builtins(system.settings)
        resolved = {
            "version": __version__,
            "model": recipe.model,
            "settings": values,
            "seed": seed,
            "tasks": chosen,
            "signature": str(conditions.signature),
            "dev": conditions.data.dev and conditions.data.dev.hash,
            "pretrain": [data.hash for data in conditions.data.pretrain],
        }
        with _checkpoints(Path(output), [resolved, conditions.catalogue]) as checkpoints:
            _log.info(f"{recipe.name}: training on {len(conditions.data.drawn):,} dialogues")
            started = perf_counter()
            system.fit(conditions.training(checkpoints))
            training_time = perf_counter() - started
            answers, predicting_time = _answer(system, samples(conditions.test, chosen, background), pipeline)
            result = Result(
                model=recipe.name,
                seed=seed,
                signature=str(conditions.signature),
                oracle=conditions.oracle,
                backbone=str(values["backbone"]) if values.get("backbone") else None,
                settings=values,
                seconds=Seconds(round(training_time, 3), round(predicting_time, 3)),
                tasks={task: scored.scores() for task, scored in by_task(answers, protocol).items()},
                data=conditions.data,
            )
            _log.info(f"trained in {training_time:.1f} s, predicted in {predicting_time:.1f} s")

            def write() -> None:
                with new_run(output, result, answers, test) as folder:
                    save_model(system, recipe, folder)
                    write_json(folder / SETTINGS, resolved)
                    (folder / LOG).write_text(log.getvalue(), encoding="utf-8", errors="replace")

            processes.on_main(write)
    return result


def _answer(model: Model, posed: Sequence[Sample], pipeline: bool) -> tuple[list[Answer], float]:
    """The model's answers, and the seconds that predicting took. Several processes share out the work."""

    def predicted(own: list[Sample]) -> list[Output]:
        examples = [sample.example for sample in own]
        outputs = list(predict_pipeline(model, examples) if pipeline else model.predict(examples))
        if len(outputs) != len(own):
            raise DataError(f"the model gave {len(outputs):,} outputs for {len(own):,} examples")
        return list(map(_as_stored, own, outputs))

    _log.info(f"predicting {len(posed):,} examples")
    started = perf_counter()
    answers = list(map(Answer, posed, processes.shared_out(predicted, posed, _dialogue)))
    seconds = perf_counter() - started
    # Only now does the model see gold replies, when no prediction can change any more.
    replies = [index for index, sample in enumerate(posed) if sample.example.task in ("nlg", "response")]
    likelihoods = processes.shared_out(partial(_likelihoods, model), [posed[i] for i in replies], _dialogue)
    if None not in likelihoods:
        for index, likelihood in zip(replies, likelihoods, strict=True):
            answers[index] = answers[index]._replace(likelihood=likelihood)
    return answers, seconds


def _dialogue(sample: Sample) -> str:
    return sample.example.dialogue


def _likelihoods(model: Model, replies: list[Sample]) -> list[Likelihood | None]:
    found = model.likelihood(replies)
    if found is not None:
        if len(found) == len(replies) and all(0 <= loss < math.inf for loss, _ in found):
            return [Likelihood(float(loss), int(tokens)) for loss, tokens in found]
        _log.warning("the model did not give each reply a finite likelihood, so there is no perplexity")
    return [None] * len(replies)


def _as_stored(sample: Sample, output: object) -> Output:
    """The output as it will be read back, so that what is scored is what is stored."""
    example = sample.example
    try:
        return typed_output(example.task, msgspec.json.decode(msgspec.json.encode(output, enc_hook=_plain)))
    except (msgspec.ValidationError, TypeError, UnicodeError) as error:
        where = place(example.dialogue, example.turn)
        raise DataError(
            f"the model's output for {example.task} at {where} has the wrong form: {error}"
        ) from error


def _plain(value: Any) -> object:
    """NumPy's strings and arrays, which is what scikit-learn predicts."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"it holds a {type(value).__name__}")
    return value.tolist()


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
