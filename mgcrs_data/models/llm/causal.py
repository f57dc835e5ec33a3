"""`causal-lm`: any Hugging Face causal model, prompted in context or tuned with LoRA."""

from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import torch
from msgspec import Meta
from msgspec.structs import replace
from transformers import AutoModelForCausalLM

from mgcrs_data.corpus.validation import place
from mgcrs_data.errors import DataError, UsageError, needs_extra
from mgcrs_data.models.base import Context, Count, Hardware, Likelihood, Model, Size, Training
from mgcrs_data.models.llm.answers import parsed, written
from mgcrs_data.models.llm.prompts import LANGUAGE_TASKS, PromptBuilder
from mgcrs_data.models.llm.template import Template
from mgcrs_data.models.neural.backbones import Backbone
from mgcrs_data.models.neural.decoding import Rules, decode, likelihoods
from mgcrs_data.models.neural.hardware import accelerator, current_hardware
from mgcrs_data.models.neural.networks import DecoderOnly
from mgcrs_data.models.neural.pretraining import RowSettings, mixture, pretrain, stage_of
from mgcrs_data.models.neural.rows import Row, as_ids
from mgcrs_data.models.neural.trainer import train
from mgcrs_data.models.neural.weights import copy_weights, put_weights, read_weights, write_weights
from mgcrs_data.models.state import read_state, write_state
from mgcrs_data.tasks import Example, Material, Output, Sample

DEFAULT_BACKBONE = "Qwen/Qwen2.5-1.5B-Instruct"
_PROMPTS, _ADAPTER = "prompts.msgpack", "adapter.safetensors"


class CausalSettings(RowSettings, frozen=True, kw_only=True):
    """With no epochs, the model is only prompted."""

    epochs: Count = 0
    pretrain_epochs: Count = 0
    learning_rate: Annotated[float, Meta(gt=0, le=1)] = 2e-4
    max_source: Annotated[int, Meta(ge=16)] = 2048
    predict_batch_size: Size = 8
    demonstrations: Count | None = None  # Solved examples in each prompt. None: 4, or for a tuned model 0.
    lora_rank: Size = 16
    top_k: Size = 1


class CausalLM(Model):
    tasks = LANGUAGE_TASKS
    settings_type = CausalSettings
    settings: CausalSettings
    prompts: PromptBuilder

    def __init__(self, settings: CausalSettings, context: Context) -> None:
        self._tuned = bool(settings.epochs or settings.pretrain_epochs)
        backbone = settings.backbone or DEFAULT_BACKBONE
        shown = (0 if self._tuned else 4) if settings.demonstrations is None else settings.demonstrations
        # A run holds only the adapter, and must find the rest from any folder.
        backbone = str(Path(backbone).resolve()) if Path(backbone).is_dir() else backbone
        super().__init__(replace(settings, backbone=backbone, demonstrations=shown), context)

    def _open(self) -> None:
        self.backbone = backbone = Backbone.open(self.settings.backbone)
        if backbone.config.is_encoder_decoder or backbone.config.model_type == "bert":
            raise UsageError(
                f"causal-lm needs a causal model, and {backbone.name} is a {backbone.config.model_type}"
            )
        native = accelerator().mixed_precision == "bf16"
        model = backbone.load(AutoModelForCausalLM, torch.bfloat16 if native else torch.float32)
        model.requires_grad_(False)
        if self._tuned:
            with needs_extra("models", "LoRA"):
                from peft import LoraConfig, inject_adapter_in_model

            rank = self.settings.lora_rank
            inject_adapter_in_model(
                LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear"), model
            )
            for weights in model.parameters():
                if weights.requires_grad:  # Small updates would vanish in bfloat16.
                    weights.data = weights.data.float()
        self.template = Template(backbone.tokenizer, model.generation_config.eos_token_id)
        self.network = DecoderOnly(model, ())

    def fit(self, training: Training) -> None:
        settings, seed = self.settings, self.context.seed
        torch.manual_seed(settings.pretrain_seed if training.pretrain and settings.pretrain_epochs else seed)
        self._open()
        # Pre-training's prompts take nothing from the training set, so that other runs can reuse it.
        earlier = training.pretrain if settings.pretrain_epochs else ()
        self.prompts = PromptBuilder.fit(Training(pretrain=earlier), settings.pretrain_seed, 0)
        pretrain(self.network, mixture(earlier, settings, self._rows), settings, training.checkpoints)
        self.prompts = PromptBuilder.fit(training, seed, settings.demonstrations or 0)
        if settings.epochs:
            rows, dev = self._rows(training.train), self._rows(training.dev)
            stage = stage_of("training", self.network, rows, dev, settings.epochs)
            train(self.network, stage, settings, seed, training.checkpoints)

    def _rows(self, material: Material) -> list[Row]:
        tasks = [task for task in self.tasks if task in self.context.tasks]
        return [self._row(sample) for samples in material.by_dialogue(*tasks, "kbqa") for sample in samples]

    def _row(self, sample: Sample) -> Row:
        target = self.template.answer(written(sample.gold))[: self.settings.max_target]
        return Row(self._read(sample.example).source, as_ids(target))

    def _read(self, example: Example) -> Row:
        limit = self.backbone.positions - self.settings.max_target
        most, forms = min(self.settings.max_source, limit), self.prompts.shorter(example)

        def ids(form: tuple[Example, int]) -> list[int]:
            return self.template.question(self.prompts.messages(*form))

        if len(source := ids(forms[0])) > most:
            # The last form has neither history nor facts, so only the backbone's own limit may force it.
            source = ids(
                forms[bisect_left(forms, True, 1, len(forms) - 2, key=lambda f: len(ids(f)) <= most)]
            )
        if len(source) > limit and len(source := ids(forms[-1])) > limit:
            raise DataError(
                f"{place(example.dialogue, example.turn)}: the shortest prompt takes {len(source)} tokens, "
                f"and {self.backbone.name} has room for {max(limit, 0)}; lower max_target"
            )
        return Row(as_ids(source))

    def predict(self, examples: Sequence[Example]) -> list[Output]:
        settings = self.settings
        rules = Rules(self.template.ends, settings.max_target, None, settings.top_k, self.context.seed)
        decoded = decode(self.network, list(map(self._read, examples)), settings.predict_batch_size, rules)
        texts = (self.template.text(ids) for ids, _ in decoded)
        return [parsed(example.task, text) for example, text in zip(examples, texts, strict=True)]

    def likelihood(self, samples: Sequence[Sample]) -> list[Likelihood]:
        return likelihoods(self.network, list(map(self._row, samples)), self.settings.predict_batch_size)

    def hardware(self) -> Hardware:
        return current_hardware()

    def save(self, folder: Path) -> None:
        write_state(folder / _PROMPTS, self.prompts)
        write_weights(folder / _ADAPTER, copy_weights(self.network))

    def restore(self, folder: Path) -> None:
        self.prompts = read_state(folder / _PROMPTS, PromptBuilder)
        self._open()
        put_weights(self.network, read_weights(folder / _ADAPTER))
