"""`onepass` as the benchmark sees it."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import send_to_device
from msgspec import Struct
from msgspec.structs import replace
from safetensors.torch import load_model, save_model
from transformers import AutoConfig, AutoModelForMaskedLM, AutoTokenizer

from mgcrs_data.errors import UsageError
from mgcrs_data.models.base import Context, Likelihood, Model, Training
from mgcrs_data.models.memory import Memory
from mgcrs_data.models.neural.backbones import default_bert, pretrained
from mgcrs_data.models.neural.hardware import accelerator
from mgcrs_data.models.neural.settings import Count, NeuralSettings, Share, Size
from mgcrs_data.models.neural.trainer import Stage, train
from mgcrs_data.models.onepass import attention
from mgcrs_data.models.onepass.batching import Outputs, collate
from mgcrs_data.models.onepass.layout import stretches
from mgcrs_data.models.onepass.lessons import CUED_TASKS, LEARNED_TASKS, lessons
from mgcrs_data.models.onepass.network import Network
from mgcrs_data.models.onepass.pieces import Speller
from mgcrs_data.models.onepass.reading import Reading
from mgcrs_data.models.planning.cues import Beliefs, common_cues
from mgcrs_data.models.state import read_state, write_state
from mgcrs_data.models.wording.consensus import Reply
from mgcrs_data.progress import track
from mgcrs_data.tasks import Example, Output, Sample

log = logging.getLogger(__name__)


class OnePassSettings(NeuralSettings, frozen=True, kw_only=True):
    batch_size: Size = 1  # Dialogues.
    layers: Size = 6  # How many of the backbone's layers are kept, from the bottom.
    samples: Size = 4  # Replies decoded per turn: the likeliest, and sampled ones.
    neighbours: Count = 20  # Training replies that join them in the consensus.
    linear_share: Share = 0.5  # The weight of the linear model's cues beside the network's.


class _Learned(Struct):
    outputs: Outputs
    memory: Memory


class OnePass(Model):
    settings_type = OnePassSettings
    settings: OnePassSettings
    network: Network
    speller: Speller
    learned: _Learned

    def __init__(self, settings: OnePassSettings, context: Context) -> None:
        super().__init__(
            replace(settings, backbone=settings.backbone or default_bert(context.language)), context
        )

    def fit(self, training: Training) -> None:
        settings, seed = self.settings, self.context.seed
        config = self._prepare(settings.backbone)
        torch.manual_seed(seed)
        backbone = pretrained(AutoModelForMaskedLM, settings.backbone, config=config, dtype=torch.float32)
        drawn = [material.at_most(settings.pretrain_dialogues, seed) for material in training.pretrain]
        sets = [material.samples(*LEARNED_TASKS) for material in (training.dev, training.train, *drawn)]
        dev, own, *others = ([lesson for lesson, _ in lessons(samples, self.speller)] for samples in sets)
        earlier = [lesson for corpus in others for lesson in corpus]
        if not (own or earlier):
            log.warning("onepass has nothing to learn from; a zero-shot run needs --pretrain")
        cues = [common_cues(s for s in samples if s.example.task in CUED_TASKS) for samples in sets[1:]]
        outputs = Outputs.fit(
            list(dict.fromkeys(cue for found in cues for cue in found)), own + earlier, self.speller
        )
        self.learned = _Learned(outputs, Memory.fit(training, self.context))
        self.network = Network(backbone, outputs)
        batch = partial(collate, outputs=outputs)
        for stage in (
            Stage("pre-training", earlier, [], batch, settings.pretrain_epochs),
            Stage("training", own, dev, batch, settings.epochs),
        ):
            train(self.network, stage, settings, seed, training.checkpoints)

    def _prepare(self, backbone: str) -> Any:
        """Set the speller up, and return the configuration of the layers that are kept."""
        config = pretrained(AutoConfig, backbone, attn_implementation=attention.NAME)
        if config.model_type != "bert":
            raise UsageError(f"onepass needs a BERT as its backbone, and {backbone} is a {config.model_type}")
        config.num_hidden_layers = min(config.num_hidden_layers, self.settings.layers)
        self.speller = Speller(pretrained(AutoTokenizer, backbone), config.vocab_size, self.context.language)
        return config

    def predict(self, examples: Sequence[Example]) -> list[Output]:
        outputs: dict[int, Output] = {}
        with self._inference():
            for indices, posed, reading in self._readings(examples):
                propose, beliefs = partial(self._propose, reading), self._beliefs(reading, posed)
                outputs.update(
                    zip(
                        indices,
                        self.learned.memory.answer(posed, self.context, propose, beliefs),
                        strict=True,
                    )
                )
        return [outputs[index] for index in range(len(examples))]

    def confidence(self, examples: Sequence[Example]) -> list[float]:
        found: dict[int, float] = {}
        with self._inference():
            for indices, posed, reading in self._readings(examples):
                plans = self.learned.memory.planner.plan(posed, self.context, self._beliefs(reading, posed))
                found.update(zip(indices, (plan.confidence for plan in plans), strict=True))
        return [found[index] for index in range(len(examples))]

    def likelihood(self, samples: Sequence[Sample]) -> list[Likelihood]:
        # The network words an act, and `response` is given none, so those replies count for nothing.
        worded = [index for index, sample in enumerate(samples) if sample.example.task == "nlg"]
        found = [Likelihood(0.0, 0)] * len(samples)
        with self._inference():
            for lesson, spoken in track(
                list(lessons([samples[i] for i in worded], self.speller)), "perplexity"
            ):
                batch = send_to_device(collate([lesson], self.learned.outputs), self.network.roles.device)
                losses = self.network.reply_losses(self.network.read(batch.inputs), batch).sum(1).tolist()
                for index, loss, reply in zip(spoken, losses, lesson.replies, strict=True):
                    found[worded[index]] = Likelihood(max(loss, 0.0), len(reply.pieces))
        return found

    @contextmanager
    def _inference(self) -> Iterator[None]:
        hardware = accelerator()
        self.network.to(hardware.device).eval()
        with torch.no_grad(), hardware.autocast():
            yield

    def _readings(self, examples: Sequence[Example]) -> Iterator[tuple[list[int], list[Example], Reading]]:
        for indices in track(list(stretches(examples)), "predicting"):
            posed = [examples[index] for index in indices]
            yield indices, posed, Reading(self.network, self.speller, self.learned.outputs, posed[0])

    def _beliefs(self, reading: Reading, examples: Sequence[Example]) -> list[Beliefs]:
        """The network's and the linear model's, averaged over the cues of the corpus that was tuned on."""
        share = self.settings.linear_share
        return [
            {cue: share * belief + (1 - share) * neural.get(cue, 0) for cue, belief in linear.items()}
            for linear, neural in zip(
                self.learned.memory.planner.read(examples), reading.beliefs(examples), strict=True
            )
        ]

    def _propose(self, reading: Reading, examples: Sequence[Example]) -> list[list[Reply]]:
        decoded = reading.replies(examples, self.settings.samples, self.context.seed)
        nearest = self.learned.memory.neighbours.nearest(examples, self.settings.neighbours)
        return [
            [*(Reply(text, 1 / len(own)) for text in own), *near]
            for own, near in zip(decoded, nearest, strict=True)
        ]

    def save(self, folder: Path) -> None:
        self.network.config.save_pretrained(folder)
        self.speller.tokenizer.save_pretrained(folder)
        save_model(self.network, str(folder / "network.safetensors"))
        write_state(folder / "learned.msgpack", self.learned)

    def restore(self, folder: Path) -> None:
        self.learned = read_state(folder / "learned.msgpack", _Learned)
        backbone = AutoModelForMaskedLM.from_config(self._prepare(str(folder)))  # type: ignore[no-untyped-call]
        self.network = Network(backbone, self.learned.outputs)
        load_model(self.network, folder / "network.safetensors")
