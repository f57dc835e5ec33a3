"""PLATO-prompt (Liu et al., "Towards few-shot mixed-type dialogue generation", section 4)."""

import dataclasses
from pathlib import Path
from typing import Literal

import numpy as np

from mgcrs_data.models.base import Size, Training
from mgcrs_data.models.facts import FactStore
from mgcrs_data.models.lookup import look_up
from mgcrs_data.models.neural.networks import Decoder
from mgcrs_data.models.neural.rows import Row, as_ids
from mgcrs_data.models.papers.generative import Generative, GenerativeSettings
from mgcrs_data.models.papers.layouts import act_passage
from mgcrs_data.models.papers.passages import Segment, phrases
from mgcrs_data.models.papers.prefix import PrefixTransformer, prompt_of
from mgcrs_data.models.state import read_state, write_state
from mgcrs_data.models.upstream import predict_upstream
from mgcrs_data.tasks import Example, get_task

_FACTS = "facts.msgpack"


class PlatoSettings(GenerativeSettings, frozen=True, kw_only=True):
    prompts: Literal["learned", "hard", "none"] = "learned"
    top_k: Size = 5


class _Plato(Generative):
    settings_type = PlatoSettings
    settings: PlatoSettings

    def _network(self) -> Decoder:
        return PrefixTransformer(self.backbone, self.vocabulary, self.settings.prompts == "learned")

    def _read(self, example: Example) -> Row:
        # Only `nlg` is given an act. Elsewhere the type is what is being predicted, so no prompt has it.
        type_ = example.acts[0].type if example.acts else None
        passage = act_passage(example)
        if self.settings.prompts == "hard":
            words = phrases(example.language)
            prompt = [words.types[type_]] if type_ else []
            request = [*passage.request, Segment(None, " ".join([*prompt, words.tasks[example.task]]))]
            passage = dataclasses.replace(passage, request=request)
        ids, types = zip(*self._source(example, passage, reserved=self._longest), strict=True)
        numbers = {one: prompt_of(example.task, one) for one in {*types, type_}}
        return Row(as_ids(ids), prompts=np.array([numbers[one] for one in (*types, type_)], np.int8))


class PlatoPrompt(_Plato):
    """A `response` is the wording of the act that the model plans."""

    tasks = ("nlu", "dap", "nlg", "response")
    _facts = FactStore({})

    @property
    def training_tasks(self) -> tuple[str, ...]:
        return ("nlu", "dap", "nlg")

    @property
    def learned_tasks(self) -> tuple[str, ...]:
        return self.tasks

    def fit(self, training: Training) -> None:
        self._facts = FactStore.fit(s for material in training.best_at_hand for s in material.samples("nlg"))
        super().fit(training)

    def _planned(self, task: str, examples: list[Example]) -> list[Example]:
        if not get_task(task).is_end_to_end:
            return examples
        return [look_up(e, self._facts, self.context) for e in predict_upstream(self, examples, ["dap"])]

    def save(self, folder: Path) -> None:
        super().save(folder)
        write_state(folder / _FACTS, self._facts)

    def restore(self, folder: Path) -> None:
        super().restore(folder)
        self._facts = read_state(folder / _FACTS, FactStore)


class PlatoDirect(_Plato):
    """Without the subtasks: a reply comes from the context alone, even where `nlg` offers the act."""

    tasks = ("nlg", "response")

    @property
    def training_tasks(self) -> tuple[str, ...]:
        return ("response",)

    def _planned(self, task: str, examples: list[Example]) -> list[Example]:
        return list(map(get_task("response").pose, examples))
