"""Pretrained weights and tokenizers, from the Hugging Face hub or a folder."""

import sys
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from msgspec.structs import replace

from mgcrs_data.errors import UsageError, WeightsUnavailableError
from mgcrs_data.models.neural.settings import NeuralSettings

_BERTS = {"zh": "google-bert/bert-base-chinese", "en": "google-bert/bert-base-uncased"}
_OTHER_LANGUAGES = "google-bert/bert-base-multilingual-cased"
_DEPTHS = ("num_hidden_layers", "encoder_layers", "decoder_layers", "num_layers", "num_decoder_layers")


def with_backbone[S: NeuralSettings](settings: S, language: str) -> S:
    """The settings, with the language's BERT if they name no backbone."""
    return replace(settings, backbone=settings.backbone or _BERTS.get(language, _OTHER_LANGUAGES))


def pretrained(loader: Any, backbone: str, setting: str = "backbone", **options: Any) -> Any:
    """`loader.from_pretrained`, which never runs code that comes with the weights."""
    # Leaving out layers and heads is intended, and transformers would list each one.
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        return loader.from_pretrained(backbone, trust_remote_code=False, **options)
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        raise WeightsUnavailableError(
            f"cannot load the {setting} {backbone}: {cause} "
            f"Check the network, or name a downloaded folder with --set {setting}=FOLDER"
        ) from error


@dataclass(frozen=True)
class Backbone:
    """A configuration and a tokenizer. A `blank` one gives random weights, for a saved model to fill."""

    name: str
    config: Any
    tokenizer: Any
    blank: bool = False

    @classmethod
    def open(
        cls, name: str, layers: int | None = None, blank: bool = False, setting: str = "backbone"
    ) -> Backbone:
        """With `layers`, each stack keeps only so many, from the bottom."""
        config = pretrained(transformers.AutoConfig, name, setting)
        for key, depth in config.to_dict().items():
            if layers and key in _DEPTHS:
                setattr(config, key, min(depth, layers))
        return cls(name, config, pretrained(transformers.AutoTokenizer, name), blank)

    @property
    def positions(self) -> int:
        """The longest sequence that it can read."""
        stack = getattr(self.config, "encoder", self.config)
        return getattr(stack, "max_position_embeddings", None) or sys.maxsize

    def require_bert(self, model: str, alternative: str = "") -> None:
        if self.config.model_type != "bert":
            found = f"{self.name} is a {self.config.model_type}"
            raise UsageError(f"{model} needs a BERT{alternative} as its backbone, and {found}")

    def load(self, loader: Any, dtype: torch.dtype = torch.float32, **changes: Any) -> Any:
        """A network of one of the `AutoModel` classes, with `changes` to a copy of the configuration."""
        config = deepcopy(self.config)
        config.update(changes)
        if self.blank:
            return loader.from_config(config, dtype=dtype, trust_remote_code=False)
        return pretrained(loader, self.name, config=config, dtype=dtype)

    def save(self, folder: Path) -> None:
        """All but the weights."""
        self.config.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
