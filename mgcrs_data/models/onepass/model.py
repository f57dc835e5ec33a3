"""`onepass` as the benchmark sees it."""

import logging
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import torch
from accelerate.utils import send_to_device
from msgspec import Meta, Struct
from msgspec.structs import replace
from safetensors.torch import load_model, save_model
from transformers import AutoModelForMaskedLM

from mgcrs_data.models.base import Context, Hardware, Likelihood, Training
from mgcrs_data.models.facts import Facts
from mgcrs_data.models.memory import Memory, replies_of
from mgcrs_data.models.neural.backbones import Backbone, default_bert
from mgcrs_data.models.neural.hardware import current_hardware, inference
from mgcrs_data.models.neural.settings import Count, NeuralSettings, Size
from mgcrs_data.models.neural.trainer import Stage, train
from mgcrs_data.models.onepass import attention
from mgcrs_data.models.onepass.batching import Outputs, collate
from mgcrs_data.models.onepass.blending import Blend, with_staying
from mgcrs_data.models.onepass.expectation import Expectation
from mgcrs_data.models.onepass.layout import stretches
from mgcrs_data.models.onepass.lessons import CUED_TASKS, LEARNED_TASKS, Pack, collate_packs, lessons, packs
from mgcrs_data.models.onepass.network import Network
from mgcrs_data.models.onepass.pieces import Speller
from mgcrs_data.models.onepass.reading import Reading
from mgcrs_data.models.onepass.writer import Writer
from mgcrs_data.models.planning.cues import Beliefs, common_cues
from mgcrs_data.models.planning.forest import Forest
from mgcrs_data.models.planning.planner import drawn_materials, speaker_of
from mgcrs_data.models.planning.tracking import TrackingModel
from mgcrs_data.models.state import read_state, write_state
from mgcrs_data.models.wording.spoken import spoken
from mgcrs_data.progress import track
from mgcrs_data.tasks import Example, Output, Sample

log = logging.getLogger(__name__)

_STEPS_PER_EPOCH, _LARGEST_BATCH = 300, 16


class OnePassSettings(NeuralSettings, frozen=True, kw_only=True):
    batch_size: Count = 0  # Dialogues. 0: as many as leave a few hundred steps an epoch.
    layers: Size = 6  # How many of the backbone's layers are kept, from the bottom.
    samples: Count = 2  # Replies decoded per turn: the likeliest, and sampled ones.
    neighbours: Count = 48  # Training replies that are weighed beside them.
    network_weight: Annotated[float, Meta(ge=0, le=1e6)] = 1.0  # Multiplies the network's say. 0: none.


class _Learned(Struct):
    outputs: Outputs
    memory: Memory
    forest: Forest | None
    writer: Writer
    blend: Blend


class OnePass(TrackingModel):
    settings_type = OnePassSettings
    settings: OnePassSettings
    backbone: Backbone
    speller: Speller
    network: Network
    expectation: Expectation
    learned: _Learned

    def __init__(self, settings: OnePassSettings, context: Context) -> None:
        super().__init__(
            replace(settings, backbone=settings.backbone or default_bert(context.language)), context
        )

    def fit(self, training: Training) -> None:
        settings, context, training = self.settings, self.context, self.tracked_training(training)
        # The network has no part in ranking items.
        wanted = settings.network_weight > 0 and set(context.tasks) != {"item"}
        outputs, stages = self.prepare(training if wanted else Training())
        if wanted and not any(stage.items for stage in stages):
            log.warning("onepass has nothing to learn from; a zero-shot run needs --pretrain")
        for stage in stages:
            self.train(stage, training.checkpoints)
        taught = any(stage.items and stage.epochs for stage in stages)

        replies = [replace(s, example=spoken(s.example)) for s in replies_of(training, context)]
        memory, writer = Memory.fit(training, replies, context), Writer.fit(replies)
        torch.manual_seed(context.seed)
        self.expectation = Expectation()
        writer.teach(
            self.expectation,
            replies,
            memory.neighbours,
            settings.neighbours,
            context.seed,
            training.checkpoints,
        )
        self.expectation.cpu().eval()
        drawn = drawn_materials(training, context.seed)
        forest = Forest.fit(
            [sample for material in drawn for sample in material.samples("dap")], context.seed
        )
        blend = Blend.after(len(training.train), settings.network_weight * taught)
        self.learned = _Learned(outputs, memory, forest, writer, blend)

    def prepare(self, training: Training) -> tuple[Outputs, list[Stage[Pack]]]:
        """Make the network from its backbone, and lay out what it is to learn."""
        settings, seed = self.settings, self.context.seed
        self._open(settings.backbone)
        pretrain = training.pretrain if settings.pretrain_epochs else ()
        drawn = [material.at_most(settings.pretrain_dialogues, seed) for material in pretrain]
        sets = [material.samples(*LEARNED_TASKS) for material in (training.dev, training.train, *drawn)]
        dev, own, *others = ([lesson for lesson, _ in lessons(samples, self.speller)] for samples in sets)
        earlier = [lesson for corpus in others for lesson in corpus]
        cues = [common_cues(s for s in samples if s.example.task in CUED_TASKS) for samples in sets[1:]]
        outputs = Outputs.fit(
            list(dict.fromkeys(cue for found in cues for cue in found)), own + earlier, self.speller
        )
        torch.manual_seed(seed)
        self._build(outputs)
        batch = partial(collate_packs, outputs=outputs)
        return outputs, [
            Stage("pre-training", packs(earlier), [], batch, settings.pretrain_epochs, Pack.shape),
            Stage("training", packs(own), packs(dev), batch, settings.epochs, Pack.shape),
        ]

    def train(self, stage: Stage[Pack], checkpoints: Path | None = None) -> None:
        size = self.settings.batch_size or min(max(len(stage.items) // _STEPS_PER_EPOCH, 1), _LARGEST_BATCH)
        train(self.network, stage, replace(self.settings, batch_size=size), self.context.seed, checkpoints)

    def _open(self, name: str, blank: bool = False) -> None:
        self.backbone = Backbone.open(name, self.settings.layers, blank)
        self.backbone.require_bert("onepass")
        self.speller = Speller(
            self.backbone.tokenizer, self.backbone.config.vocab_size, self.context.language
        )

    def _build(self, outputs: Outputs) -> None:
        masked_lm = self.backbone.load(AutoModelForMaskedLM)
        masked_lm.set_attn_implementation(attention.NAME)
        self.network = Network(masked_lm, outputs)

    def predict(self, examples: Sequence[Example]) -> list[Output]:
        outputs: dict[int, Output] = {}
        with inference(self.network):
            for indices, posed, reading in self._readings(examples):
                word, beliefs = partial(self._word, reading), self._beliefs(reading, posed)
                answers = self.learned.memory.answer(posed, self.context, word, beliefs)
                outputs.update(zip(indices, answers, strict=True))
        return [outputs[index] for index in range(len(examples))]

    @property
    def facts(self) -> Facts:
        return self.learned.memory.facts

    def confidence(self, examples: Sequence[Example]) -> list[float]:
        found: dict[int, float] = {}
        with inference(self.network):
            for indices, posed, reading in self._readings(examples):
                plans = self.learned.memory.planner.plan(posed, self.context, self._beliefs(reading, posed))
                found.update(zip(indices, (plan.confidence for plan in plans), strict=True))
        return [found[index] for index in range(len(examples))]

    def likelihood(self, samples: Sequence[Sample]) -> list[Likelihood] | None:
        if not self.learned.blend.weight:
            return None
        # The network words an act, and `response` is given none, so those replies count for nothing.
        worded = [index for index, sample in enumerate(samples) if sample.example.task == "nlg"]
        found = [Likelihood(0.0, 0)] * len(samples)
        posed = self.tracked([samples[index].example for index in worded])
        answered = [
            Sample(example, samples[index].answer) for example, index in zip(posed, worded, strict=True)
        ]
        laid_out = list(lessons(answered, self.speller))
        with inference(self.network) as device:
            for lesson, places in track(laid_out, "perplexity"):
                batch = send_to_device(collate([lesson], self.learned.outputs), device)
                losses = self.network.reply_losses(self.network.read(batch.inputs), batch).sum(1).tolist()
                for index, loss, reply in zip(places, losses, lesson.replies, strict=True):
                    found[worded[index]] = Likelihood(max(loss, 0.0), len(reply.pieces))
        return found

    def _readings(
        self, examples: Sequence[Example]
    ) -> Iterator[tuple[list[int], list[Example], Reading | None]]:
        examples = self.tracked(examples)
        for indices in track(list(stretches(examples)), "predicting"):
            posed, reading = [examples[index] for index in indices], None
            if self.learned.blend.weight:
                reading = Reading(self.network, self.speller, self.learned.outputs, posed[0])
            yield indices, posed, reading

    def _beliefs(self, reading: Reading | None, examples: Sequence[Example]) -> list[Beliefs]:
        learned = self.learned
        # The tasks of one turn share its beliefs.
        posed = list({(example.turn, speaker_of(example)): example for example in examples}.values())
        neural = reading.beliefs(posed) if reading else [{}] * len(posed)
        blended = {}
        for example, network, linear in zip(posed, neural, learned.memory.planner.read(posed), strict=True):
            speaker = speaker_of(example)
            trees = learned.forest.read([example]) if learned.forest and speaker == "bot" else []
            beliefs = learned.blend.beliefs(example, network, [linear, *trees])
            blended[example.turn, speaker] = with_staying(beliefs, example, learned.memory.planner)
        return [blended[example.turn, speaker_of(example)] for example in examples]

    def _word(self, reading: Reading | None, examples: Sequence[Example]) -> list[str]:
        learned, settings, examples = self.learned, self.settings, list(map(spoken, examples))
        decoded: list[list[str]] = [[]] * len(examples)
        if reading and settings.samples:
            decoded = reading.replies(examples, settings.samples, self.context.seed)
        nearest = learned.memory.neighbours.search(examples, settings.neighbours)
        write = partial(learned.writer.write, self.expectation, network_share=learned.blend.reply_share)
        return list(map(write, examples, nearest, decoded, strict=True))

    def hardware(self) -> Hardware:
        return current_hardware()

    def save(self, folder: Path) -> None:
        super().save(folder)
        self.backbone.save(folder)
        save_model(self.network, str(folder / "network.safetensors"))
        save_model(self.expectation, str(folder / "expectation.safetensors"))
        write_state(folder / "learned.msgpack", self.learned)

    def restore(self, folder: Path) -> None:
        super().restore(folder)
        self.learned = read_state(folder / "learned.msgpack", _Learned)
        self._open(str(folder), blank=True)
        self._build(self.learned.outputs)
        self.expectation = Expectation().eval()
        load_model(self.network, folder / "network.safetensors")
        load_model(self.expectation, folder / "expectation.safetensors")
