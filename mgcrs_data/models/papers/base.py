"""The life of a reference model: its backbone, pre-training, training, and its files."""

import logging
from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path

import torch

from mgcrs_data.corpus.validation import place
from mgcrs_data.errors import DataError
from mgcrs_data.models.base import Context, Hardware, Model, Size, Training
from mgcrs_data.models.neural.backbones import Backbone, with_backbone
from mgcrs_data.models.neural.hardware import current_hardware
from mgcrs_data.models.neural.networks import RowNetwork
from mgcrs_data.models.neural.pretraining import RowSettings, mixture, pretrain, stage_of
from mgcrs_data.models.neural.rows import Row
from mgcrs_data.models.neural.spelling import SPELLING, Token
from mgcrs_data.models.neural.trainer import train
from mgcrs_data.models.neural.vocabulary import Vocabulary
from mgcrs_data.models.neural.weights import copy_weights, put_weights, read_weights, write_weights
from mgcrs_data.models.papers.passages import MARKS, Passage, Typed
from mgcrs_data.models.state import read_state, write_state
from mgcrs_data.tasks import Example, Material, Sample

log = logging.getLogger(__name__)
Rows = dict[str, list[Row]]

_WEIGHTS, _TOKENS = "network.safetensors", "tokens.msgpack"


class PaperSettings(RowSettings, frozen=True, kw_only=True):
    layers: Size | None = None  # How many of the backbone's layers are kept, from the bottom.


class PaperModel[N: RowNetwork](Model):
    settings: PaperSettings
    backbone: Backbone
    vocabulary: Vocabulary
    network: N

    def __init__(self, settings: PaperSettings, context: Context) -> None:
        super().__init__(with_backbone(settings, context.language), context)

    @abstractmethod
    def _network(self) -> N:
        """A new network on `self.backbone`."""

    @abstractmethod
    def _row(self, sample: Sample) -> Row:
        """What is learned from a sample. A row with no target is left out."""

    @property
    def training_tasks(self) -> tuple[str, ...]:
        """The tasks whose samples it trains on."""
        return tuple(task for task in self.tasks if task in self.context.tasks)

    @property
    def learned_tasks(self) -> tuple[str, ...]:
        """The tasks that it can answer after that."""
        return self.training_tasks

    def fit(self, training: Training) -> None:
        rows, dev = self.prepare(training)
        if not (any(rows.values()) or (training.pretrain and self.settings.pretrain_epochs)):
            log.warning("the model has nothing to learn from; a zero-shot run needs --pretrain")
        self._train(rows, dev, training.checkpoints)

    def prepare(self, training: Training) -> tuple[Rows, Rows]:
        """Load the backbone and pre-train it. Returns the training and the dev rows, by task."""
        settings, seed = self.settings, self.context.seed
        self.backbone = Backbone.open(settings.backbone, settings.layers)
        self.vocabulary = Vocabulary(self.backbone.tokenizer, (*SPELLING, *MARKS))
        torch.manual_seed(settings.pretrain_seed if training.pretrain and settings.pretrain_epochs else seed)
        self.network = self._network()
        # Nothing of the training set has touched the vocabulary yet, so that other runs start the same.
        with self.vocabulary.growing():
            earlier = mixture(
                training.pretrain, settings, lambda m: flat(self._rows(m, (*self.training_tasks, "kbqa")))
            )
        self.network.grow(self.vocabulary)
        pretrain(self.network, earlier, settings, training.checkpoints)
        with self.vocabulary.growing():
            for item in self.context.catalogue if "item" in self.training_tasks else ():
                self.vocabulary.add(Token("item", item.id), item.name)
            rows = self._rows(training.train, self.training_tasks)
        torch.manual_seed(seed)
        self.network.grow(self.vocabulary)
        return rows, self._rows(training.dev, self.training_tasks)

    def _rows(self, material: Material, tasks: Sequence[str]) -> Rows:
        rows: Rows = {task: [] for task in tasks}
        for samples in material.by_dialogue(*tasks):
            for sample in samples:
                if len((row := self._row(sample)).target):
                    rows[sample.example.task].append(row)
        return rows

    def _train(self, rows: Rows, dev: Rows, checkpoints: Path | None) -> None:
        self._stage("training", flat(rows), flat(dev), self.settings.epochs, checkpoints)

    def _stage(
        self, name: str, rows: list[Row], dev: list[Row], epochs: int, checkpoints: Path | None
    ) -> None:
        stage = stage_of(name, self.network, rows, dev, epochs)
        train(self.network, stage, self.settings, self.context.seed, checkpoints)

    def _source(self, example: Example, passage: Passage, reserved: int = 0) -> Typed:
        """The passage between the tokenizer's own tokens. `reserved` positions stay free for a target."""
        opening, closing = (
            [(id_, None) for id_ in ids] for ids in (self.vocabulary.opening, self.vocabulary.closing)
        )
        limit = self.backbone.positions - reserved
        most = min(self.settings.max_source, limit) - len(opening) - len(closing)
        tokens = [*opening, *passage.tokens(self.vocabulary, most), *closing]
        if len(tokens) > limit:
            raise DataError(
                f"{place(example.dialogue, example.turn)}: the act and the prompt take {len(tokens)} tokens, "
                f"and the backbone has room for {max(limit, 0)}; shorten the act, or lower max_target"
            )
        return tokens

    def hardware(self) -> Hardware:
        return current_hardware()

    def save(self, folder: Path) -> None:
        self.backbone.save(folder)
        write_state(folder / _TOKENS, self.vocabulary.added)
        write_weights(folder / _WEIGHTS, copy_weights(self.network))

    def restore(self, folder: Path) -> None:
        added = read_state(folder / _TOKENS, list[Token])
        self.backbone = Backbone.open(str(folder), blank=True)
        self.vocabulary = Vocabulary(self.backbone.tokenizer, added)
        self.network = self._network()
        self.network.grow(self.vocabulary)
        put_weights(self.network, read_weights(folder / _WEIGHTS))


def flat(rows: Rows) -> list[Row]:
    return [row for own in rows.values() for row in own]
