"""The network `onepass`: a BERT that reads each dialogue once, for its acts and its replies."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cache, partial
from math import sqrt
from pathlib import Path

import torch
from accelerate.utils import send_to_device
from msgspec import Struct
from msgspec.structs import replace
from safetensors.torch import load_model, save_model
from transformers import AutoModelForMaskedLM

from mgcrs_data.models.act_labels import EXCLUSIVE, LabelProbs, common_labels
from mgcrs_data.models.base import Context, Count, Hardware, Likelihood, Positive, Size, Training, Weight
from mgcrs_data.models.neural.backbones import Backbone, with_backbone
from mgcrs_data.models.neural.hardware import current_hardware, inference
from mgcrs_data.models.neural.onepass import attention
from mgcrs_data.models.neural.onepass.batching import OutputVocabulary, collate
from mgcrs_data.models.neural.onepass.decoding import EncodedDialogue
from mgcrs_data.models.neural.onepass.layout import stretches
from mgcrs_data.models.neural.onepass.pieces import PieceTokenizer
from mgcrs_data.models.neural.onepass.sequences import (
    ACT_TASKS,
    TRAINING_TASKS,
    Pack,
    collate_packs,
    packs,
    sequences,
)
from mgcrs_data.models.neural.onepass.transformer import OnePassTransformer
from mgcrs_data.models.neural.settings import NeuralSettings
from mgcrs_data.models.neural.trainer import Stage, train
from mgcrs_data.models.parts import Network
from mgcrs_data.progress import track
from mgcrs_data.tasks import Example, Sample, get_task

log = logging.getLogger(__name__)

_STEPS_PER_EPOCH, _LARGEST_BATCH = 300, 16
_TUNED_AT = 100  # The training dialogues with which the odds were chosen.
_WEIGHTS = "network.safetensors"


class OnePassSettings(NeuralSettings, frozen=True, kw_only=True):
    batch_size: Count = 0  # Dialogues. 0: as many as leave a few hundred steps an epoch.
    learning_rate: Positive = 2e-4
    layers: Size = 2  # How many of the backbone's layers are kept, from the bottom.
    samples: Count = 0  # Replies decoded per turn: the likeliest, and sampled ones. 0: it learns only acts.
    sampling_temperature: Positive = 0.8
    # The odds of its vote against the other parts'. `network_weight` multiplies them all.
    network_weight: Weight = 1.0
    nlu_odds: Weight = 1.0
    policy_odds: Weight = 0.0
    attribute_odds: Weight = 0.001
    reply_odds: Weight = 0.1


class _State(Struct):
    outputs: OutputVocabulary
    weight: float  # 0 if it had nothing to learn from.


class OnePass(Network):
    settings_type, state_type = OnePassSettings, _State
    settings: OnePassSettings
    state: _State
    backbone: Backbone
    tokenizer: PieceTokenizer
    transformer: OnePassTransformer
    _dialogue: Callable[[], EncodedDialogue]

    def __init__(self, settings: OnePassSettings, context: Context) -> None:
        super().__init__(with_backbone(settings, context.language), context)

    @classmethod
    def is_used(cls, settings: OnePassSettings, context: Context) -> bool:
        return settings.network_weight > 0

    def fit(self, training: Training) -> None:
        outputs, stages = self.prepare(training)
        if not any(stage.items for stage in stages):
            log.warning("onepass has nothing to learn from; a zero-shot run needs --pretrain")
        for stage in stages:
            self.train(stage, training.checkpoints)
        weight = self.settings.network_weight * any(stage.items and stage.epochs for stage in stages)
        # A network gains more from further dialogues than the other parts do.
        self.state = _State(outputs, weight * sqrt(max(len(training.train) / _TUNED_AT, 1)))

    def prepare(self, training: Training) -> tuple[OutputVocabulary, list[Stage[Pack]]]:
        """Make the transformer from its backbone, and lay out what it is to learn."""
        settings, seed = self.settings, self.context.seed
        self._open(settings.backbone)
        pretrain = training.pretrain if settings.pretrain_epochs else ()
        drawn = [material.at_most(settings.pretrain_dialogues, seed) for material in pretrain]
        tasks = TRAINING_TASKS if settings.samples else ACT_TASKS
        sets = [material.samples(*tasks) for material in (training.dev, training.train, *drawn)]
        dev, own, *others = ([one for one, _ in sequences(samples, self.tokenizer)] for samples in sets)
        earlier = [sequence for corpus in others for sequence in corpus]
        found = (common_labels(s for s in samples if s.example.task in ACT_TASKS) for samples in sets[1:])
        labels = list(dict.fromkeys(label for own_labels in found for label in own_labels))
        outputs = OutputVocabulary.fit(labels, own + earlier, self.tokenizer)
        torch.manual_seed(seed)
        self._build(outputs)
        batch = partial(collate_packs, outputs=outputs)
        return outputs, [
            Stage("pre-training", packs(earlier), [], batch, settings.pretrain_epochs, Pack.shape),
            Stage("training", packs(own), packs(dev), batch, settings.epochs, Pack.shape),
        ]

    def train(self, stage: Stage[Pack], checkpoints: Path | None = None) -> None:
        size = self.settings.batch_size or min(max(len(stage.items) // _STEPS_PER_EPOCH, 1), _LARGEST_BATCH)
        train(
            self.transformer, stage, replace(self.settings, batch_size=size), self.context.seed, checkpoints
        )

    def _open(self, name: str, blank: bool = False) -> None:
        self.backbone = backbone = Backbone.open(name, self.settings.layers, blank)
        backbone.require_bert("onepass")
        self.tokenizer = PieceTokenizer(backbone.tokenizer, backbone.config.vocab_size, self.context.language)

    def _build(self, outputs: OutputVocabulary) -> None:
        masked_lm = self.backbone.load(AutoModelForMaskedLM)
        masked_lm.set_attn_implementation(attention.NAME)
        self.transformer = OnePassTransformer(masked_lm, outputs)

    def inference(self) -> AbstractContextManager[torch.device]:
        return inference(self.transformer)

    def read(self, examples: Sequence[Example]) -> Iterator[Sequence[int]]:
        for batch in track(list(stretches(examples)), "predicting"):
            if self.state.weight:
                parts = self.transformer, self.tokenizer, self.state.outputs, examples[batch[0]]
                self._dialogue = cache(partial(EncodedDialogue, *parts))  # It is read only if it is asked.
            yield batch

    def blend(self, examples: Sequence[Example], probs: list[LabelProbs]) -> list[LabelProbs]:
        """Over the classifier's labels, which are those of the corpus that was tuned on."""
        odds = {"user": self.settings.nlu_odds, "bot": self.settings.policy_odds}
        plan_shares = [self._share(odds[get_task(example.task).speaker]) for example in examples]
        if not any(plan_shares):
            return probs
        blended, attribute_share = [], self._share(self.settings.attribute_odds)
        for plan_share, own, theirs in zip(plan_shares, self._dialogue().probs(examples), probs, strict=True):
            shares = {label: plan_share if label[0] in EXCLUSIVE else attribute_share for label in theirs}
            blended.append(
                {k: share * own.get(k, 0) + (1 - share) * theirs[k] for k, share in shares.items()}
            )
        return blended

    def replies(self, examples: Sequence[Example]) -> tuple[list[list[str]], float]:
        settings = self.settings
        if not (self.state.weight and settings.samples):
            return super().replies(examples)
        texts = self._dialogue().replies(
            examples, settings.samples, settings.sampling_temperature, self.context.seed
        )
        return texts, self._share(settings.reply_odds)

    def _share(self, odds: float) -> float:
        return odds * self.state.weight / (1 + odds * self.state.weight)

    def likelihood(self, samples: Sequence[Sample]) -> list[Likelihood] | None:
        if not (self.state.weight and self.settings.samples):
            return None
        # It words an act, so the replies of a task that is given none count for nothing.
        worded = [index for index, one in enumerate(samples) if get_task(one.example.task).is_given_acts]
        found = [Likelihood(0.0, 0)] * len(samples)
        laid_out = list(sequences([samples[i] for i in worded], self.tokenizer))
        transformer = self.transformer
        with self.inference() as device:
            for sequence, places in track(laid_out, "perplexity"):
                batch = send_to_device(collate([sequence], self.state.outputs), device)
                losses = transformer.reply_losses(transformer.read(batch.inputs), batch).sum(1).tolist()
                for index, loss, reply in zip(places, losses, sequence.replies, strict=True):
                    found[worded[index]] = Likelihood(max(loss, 0.0), len(reply.pieces))
        return found

    def hardware(self) -> Hardware:
        return current_hardware()

    def save(self, folder: Path) -> None:
        super().save(folder)
        self.backbone.save(folder)
        save_model(self.transformer, str(folder / _WEIGHTS))

    def restore(self, folder: Path) -> None:
        super().restore(folder)
        self._open(str(folder), blank=True)
        self._build(self.state.outputs)
        load_model(self.transformer, folder / _WEIGHTS)
