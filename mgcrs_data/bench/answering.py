"""Putting the test examples to a model, in an order in which none gives away the answer to another."""

import logging
import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from time import perf_counter
from typing import Any

import msgspec

from mgcrs_data.bench.predictions import typed_output
from mgcrs_data.bench.scoring import Answer
from mgcrs_data.corpus.validation import place
from mgcrs_data.dialogue.simulation import CONVERSATIONS, Simulation, conversation_id
from mgcrs_data.errors import DataError
from mgcrs_data.models import Likelihood, Model, predict_pipeline, processes
from mgcrs_data.progress import track
from mgcrs_data.tasks import Example, Output, Sample, get_task
from mgcrs_data.tasks.outputs import REPLY

_log = logging.getLogger(__name__)


def answer(
    model: Model, posed: Sequence[Sample], pipeline: bool, at_once: bool
) -> tuple[list[Answer], float]:
    """The model's answers, and the seconds that predicting took. Several processes share out the work.

    Only a model that is known to keep its examples apart may get them `at_once`.
    """

    def predict(examples: list[Example]) -> list[Output]:
        outputs = list(predict_pipeline(model, examples) if pipeline else model.predict(examples))
        if len(outputs) != len(examples):
            raise DataError(f"the model gave {len(outputs):,} outputs for {len(examples):,} examples")
        return list(map(_as_stored, examples, outputs, strict=True))

    if not posed:
        return [], 0.0
    _log.info(f"predicting {len(posed):,} examples")
    started = perf_counter()
    work = predict if at_once else partial(turn_by_turn, predict)
    outputs = processes.shared_out(work, [sample.example for sample in posed], lambda one: one.dialogue)
    answers, seconds = list(map(Answer, posed, outputs, strict=True)), perf_counter() - started
    # Only now does the model see gold replies, when no prediction can change any more.
    replies = [index for index, sample in enumerate(posed) if get_task(sample.example.task).output is REPLY]
    likelihoods = processes.shared_out(
        partial(_likelihoods, model), [posed[i] for i in replies], lambda one: one.example.dialogue
    )
    if None not in likelihoods:
        for index, likelihood in zip(replies, likelihoods, strict=True):
            answers[index] = answers[index]._replace(likelihood=likelihood)
    return answers, seconds


def converse(model: Model, simulation: Simulation, task: str) -> list[Answer]:
    """Each exchange of the simulated users' conversations."""
    _log.info(f"holding {CONVERSATIONS} conversations")
    held = processes.shared_out(partial(simulation.talk, model), range(CONVERSATIONS), str)
    return [
        Answer.of_exchange(conversation_id(number), 2 * place + 1, task, exchange)
        for number, exchanges in enumerate(held)
        for place, exchange in enumerate(exchanges)
    ]


def turn_by_turn(predict: Callable[[list[Example]], list[Output]], examples: list[Example]) -> list[Output]:
    """Each call has one turn of every dialogue, so an answer is seen only after it has been asked for."""

    def moment(index: int) -> tuple[int, int]:
        # Within a turn, a task that is given more of it waits for those that are given less.
        return examples[index].turn, len(get_task(examples[index].task).given)

    batches = [list(batch) for _, batch in groupby(sorted(range(len(examples)), key=moment), moment)]
    outputs: dict[int, Output] = {}
    for batch in track(batches, "predicting"):
        outputs.update(zip(batch, predict([examples[index] for index in batch]), strict=True))
    return [outputs[index] for index in range(len(examples))]


def _likelihoods(model: Model, replies: list[Sample]) -> list[Likelihood | None]:
    found = model.likelihood(replies)
    if found is not None:
        if len(found) == len(replies) and all(0 <= loss < math.inf for loss, _ in found):
            return [Likelihood(float(loss), int(tokens)) for loss, tokens in found]
        _log.warning("the model did not give each reply a finite likelihood, so there is no perplexity")
    return [None] * len(replies)


def _as_stored(example: Example, output: object) -> Output:
    """The output as it will be read back, so that what is scored is what is stored."""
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
