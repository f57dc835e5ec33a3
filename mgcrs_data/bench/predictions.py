"""Predictions as JSON Lines, and matching them with the examples that they answer."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from mgcrs_data.bench.scoring import Answer
from mgcrs_data.corpus.validation import place
from mgcrs_data.errors import DataError
from mgcrs_data.files import Broken, InputFile, json_records
from mgcrs_data.findings import Finding
from mgcrs_data.models import Likelihood
from mgcrs_data.tasks import Example, Output, Sample, TaskName, get_task
from mgcrs_data.tasks.moves import SimulatedExchange

_FINDINGS_SHOWN = 50


class Prediction(Struct, frozen=True, omit_defaults=True, gc=False):
    """A system's output for one task at one turn, counted from 0. A null output could not be parsed.

    `likelihood` is the gold reply's summed negative log-likelihood and its number of tokens.
    """

    dialogue: str
    turn: Annotated[int, Meta(ge=0)]
    task: TaskName
    output: Any
    likelihood: tuple[Annotated[float, Meta(ge=0)], Annotated[int, Meta(ge=0)]] | None = None


class FindingsError(DataError):
    """Data that has errors, each with its place. The message lists the first of each kind."""

    def __init__(self, headline: str, findings: Sequence[Finding]) -> None:
        lines = [headline]
        for rule in dict.fromkeys(finding.rule for finding in findings):
            group = [finding for finding in findings if finding.rule == rule]
            lines += [f"  {finding}" for finding in group[:_FINDINGS_SHOWN]]
            if len(group) > _FINDINGS_SHOWN:
                lines.append(f"  and {len(group) - _FINDINGS_SHOWN:,} more [{rule}]")
        super().__init__("\n".join(lines))
        self.findings = list(findings)


def typed_output(task: str, value: object) -> Output:
    """JSON data as the task's kind of output, cut to what any score looks at. Raises `ValidationError`."""
    output = get_task(task).output
    return None if value is None else output.truncated(msgspec.convert(value, output.shape))


def encode_predictions(answers: Iterable[Answer]) -> bytes:
    def prediction(answer: Answer) -> Prediction:
        example = answer.sample.example
        return Prediction(example.dialogue, example.turn, example.task, answer.output, answer.likelihood)

    return msgspec.json.Encoder().encode_lines(map(prediction, answers))


class PredictionFile:
    """The lines of a file by the example that each answers, and what is wrong with the others."""

    def __init__(self, file: InputFile) -> None:
        self.name = file.name
        self.findings: list[Finding] = []
        self.predictions: dict[tuple[str, int, str], Prediction] = {}
        self._lines: dict[tuple[str, int, str], int] = {}
        for record in json_records(file):
            if isinstance(record, Broken):
                self._note("malformed", record.line, record.cause)
            else:
                self._add(record.line, record.value)

    @property
    def tasks(self) -> list[str]:
        return list(dict.fromkeys(task for _, _, task in self._lines))

    def answers(self, samples: Sequence[Sample], tasks: Collection[str] = ()) -> list[Answer]:
        """The answer to each sample, then the exchanges of the interactive ones of these `tasks`.

        Anything missing, repeated, malformed or left over is an error.
        """
        if findings := [*self.findings, *self._unmatched([sample.example for sample in samples])]:
            raise FindingsError(f"{self.name} cannot be scored; it has {len(findings):,} errors:", findings)
        found = (self.predictions[_key(sample.example)] for sample in samples)
        return [
            Answer(sample, one.output, one.likelihood and Likelihood(*one.likelihood))
            for sample, one in zip(samples, found, strict=True)
        ] + [
            Answer.of_exchange(*key, one.output)
            for key, one in self.predictions.items()
            if one.task in tasks and isinstance(one.output, SimulatedExchange)
        ]

    def _add(self, line: int, value: object) -> None:
        if isinstance(value, dict) and type(number := value.get("dialogue")) in (int, float):
            # Tables read an id such as 7 as a number.
            value = value | {"dialogue": str(number).removesuffix(".0")}
        try:
            prediction = msgspec.convert(value, Prediction, strict=False)  # Tables write turn 3 as 3.0.
        except msgspec.ValidationError as error:
            self._note("malformed", line, str(error))
            return
        key = _key(prediction)
        if key in self._lines:
            self._note("repeated", line, f"line {self._lines[key]} already answers {_named(key)}")
            return
        self._lines[key] = line
        try:
            output = typed_output(prediction.task, prediction.output)
            self.predictions[key] = msgspec.structs.replace(prediction, output=output)
        except msgspec.ValidationError as error:
            self._note("malformed", line, f"the output for {_named(key)} has the wrong form: {error}")

    def _unmatched(self, examples: Sequence[Example]) -> Iterator[Finding]:
        wanted, tasks = dict.fromkeys(map(_key, examples)), {example.task for example in examples}
        for key, line in self._lines.items():
            if key not in wanted and key[2] in tasks:
                yield Finding("unknown", f"{self.name}, line {line}", f"the test set has no {_named(key)}")
        for dialogue, turn, task in wanted:
            if (dialogue, turn, task) not in self._lines:
                yield Finding("missing", place(dialogue, turn), f"the prediction for {task} is missing")

    def _note(self, rule: str, line: int, message: str) -> None:
        self.findings.append(Finding(rule, f"{self.name}, line {line}", message))


def _key(one: Example | Prediction) -> tuple[str, int, str]:
    return one.dialogue, one.turn, one.task


def _named(key: tuple[str, int, str]) -> str:
    return f"{key[2]} at {place(key[0], key[1])}"
