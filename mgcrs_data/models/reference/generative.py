"""Models that answer every task by writing tokens."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from mgcrs_data.models.base import Likelihood
from mgcrs_data.models.neural import decoding
from mgcrs_data.models.neural.networks import Writer
from mgcrs_data.models.neural.rows import Row, as_ids
from mgcrs_data.models.neural.settings import Size
from mgcrs_data.models.reference.base import Reference, ReferenceSettings, by_task
from mgcrs_data.models.reference.targets import output_of, target_of
from mgcrs_data.tasks import REPLY_TASKS, Example, Output, Sample, Task


class GenerativeSettings(ReferenceSettings, frozen=True, kw_only=True):
    top_k: Size = 1  # A reply's next token is drawn from so many of the likeliest.


class Generative(Reference[Writer]):
    settings: GenerativeSettings

    @abstractmethod
    def _read(self, example: Example) -> Row:
        """The source of an example."""

    def _planned(self, task: Task, examples: list[Example]) -> list[Example]:
        """The examples of one task, with what the model's own earlier steps add to them."""
        return examples

    def _writer(self, task: Task) -> Writer:
        return self.network

    def _row(self, sample: Sample) -> Row:
        return self._with_target(self._read(sample.example), sample)

    def _with_target(self, row: Row, sample: Sample) -> Row:
        return replace(row, target=as_ids(target_of(sample, self.vocabulary)[: self._longest]))

    @property
    def _longest(self) -> int:
        return min(self.settings.max_target, self.backbone.positions - self.network.lead.shape[1])

    def _sources(self, task: Task, examples: list[Example]) -> list[Row]:
        return [self._read(example) for example in self._planned(task, examples)]

    def predict(self, examples: Sequence[Example]) -> list[Output]:
        return by_task(examples, lambda task, indices: self._answer(task, [examples[i] for i in indices]))

    def _answer(self, task: Task, examples: list[Example]) -> list[Output]:
        if task == "item":
            rows, items = self._sources(task, examples), self.vocabulary.ids_of("item")
            ranked = decoding.rank(self._writer(task), rows, self.settings.predict_batch_size, items)
            return [tuple(self.vocabulary.token(id_).key for id_ in ids) for ids in ranked]
        decoded = zip(examples, self._decode(task, examples), strict=True)
        return [output_of(example, ids, self.vocabulary) for example, (ids, _) in decoded]

    def _decode(self, task: Task, examples: list[Example]) -> list[decoding.Decoded]:
        reply, rows = task in REPLY_TASKS, self._sources(task, examples)
        rules = decoding.Rules(
            (self.vocabulary.end,),
            self._longest,
            self.vocabulary.sayable(marks=not reply),
            self.settings.top_k if reply else 1,
            self.context.seed,
        )
        return decoding.decode(self._writer(task), rows, self.settings.predict_batch_size, rules)

    def confidence(self, examples: Sequence[Example]) -> list[float]:
        decoded = by_task(examples, lambda task, indices: self._decode(task, [examples[i] for i in indices]))
        return [math.exp(one.log_probability) for one in decoded]

    def likelihood(self, samples: Sequence[Sample]) -> list[Likelihood]:
        """A reply's likelihood is given the model's own plan, wherever its prediction was."""
        examples = [sample.example for sample in samples]

        def work(task: Task, indices: list[int]) -> list[Likelihood]:
            sources = self._sources(task, [examples[index] for index in indices])
            rows = [self._with_target(row, samples[i]) for row, i in zip(sources, indices, strict=True)]
            return decoding.likelihoods(self._writer(task), rows, self.settings.predict_batch_size)

        return by_task(examples, work)
