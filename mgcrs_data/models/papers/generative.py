"""Models that answer every task by writing tokens."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter

from mgcrs_data.models.base import Likelihood, Size, by_key
from mgcrs_data.models.neural import decoding
from mgcrs_data.models.neural.networks import Decoder
from mgcrs_data.models.neural.rows import Row, as_ids
from mgcrs_data.models.papers.base import PaperModel, PaperSettings
from mgcrs_data.models.papers.targets import output_of, target_of
from mgcrs_data.tasks import Example, Output, Sample, get_task
from mgcrs_data.tasks.outputs import RANKING, REPLY


class GenerativeSettings(PaperSettings, frozen=True, kw_only=True):
    top_k: Size = 1  # A reply's next token is drawn from so many of the likeliest.


class Generative(PaperModel[Decoder]):
    settings: GenerativeSettings

    @abstractmethod
    def _read(self, example: Example) -> Row:
        """The source of an example."""

    def _planned(self, task: str, examples: list[Example]) -> list[Example]:
        """The examples of one task, with what the model's own earlier steps add to them."""
        return examples

    def _decoder(self, task: str) -> Decoder:
        return self.network

    def _row(self, sample: Sample) -> Row:
        return self._with_target(self._read(sample.example), sample)

    def _with_target(self, row: Row, sample: Sample) -> Row:
        return replace(row, target=as_ids(target_of(sample, self.vocabulary)[: self._longest]))

    @property
    def _longest(self) -> int:
        return min(self.settings.max_target, self.backbone.positions - self.network.lead.shape[1])

    def _sources(self, task: str, examples: list[Example]) -> list[Row]:
        return [self._read(example) for example in self._planned(task, examples)]

    def predict(self, examples: Sequence[Example]) -> list[Output]:
        return by_key(examples, attrgetter("task"), self._answer)

    def _answer(self, task: str, examples: list[Example]) -> list[Output]:
        if get_task(task).output is RANKING:
            rows, items = self._sources(task, examples), self.vocabulary.ids_of("item")
            ranked = decoding.rank(self._decoder(task), rows, self.settings.predict_batch_size, items)
            return [tuple(self.vocabulary.token(id_).key for id_ in ids) for ids in ranked]
        decoded = zip(examples, self._decode(task, examples), strict=True)
        return [output_of(example, ids, self.vocabulary) for example, (ids, _) in decoded]

    def _decode(self, task: str, examples: list[Example]) -> list[decoding.Decoded]:
        reply, rows = get_task(task).output is REPLY, self._sources(task, examples)
        rules = decoding.Rules(
            (self.vocabulary.end,),
            self._longest,
            self.vocabulary.sayable(marks=not reply),
            self.settings.top_k if reply else 1,
            self.context.seed,
        )
        return decoding.decode(self._decoder(task), rows, self.settings.predict_batch_size, rules)

    def confidence(self, examples: Sequence[Example]) -> list[float]:
        decoded = by_key(examples, attrgetter("task"), self._decode)
        return [math.exp(one.log_probability) for one in decoded]

    def likelihood(self, samples: Sequence[Sample]) -> list[Likelihood]:
        """A reply's likelihood is given the model's own plan, wherever its prediction was."""

        def work(task: str, own: list[Sample]) -> list[Likelihood]:
            rows = list(
                map(self._with_target, self._sources(task, [s.example for s in own]), own, strict=True)
            )
            return decoding.likelihoods(self._decoder(task), rows, self.settings.predict_batch_size)

        return by_key(samples, attrgetter("example.task"), work)
