"""Sentence embeddings from a frozen transformer: the mean of its last layer."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel

from mgcrs_data.models.neural.backbones import Backbone
from mgcrs_data.models.neural.batching import batches

_BATCH, _LONGEST = 64, 48


class SentenceEncoder:
    def __init__(self, name: str) -> None:
        self._backbone = Backbone.open(name, setting="encoder")
        # It is saved in float16, so it computes with those weights from the start.
        self._network = self._backbone.load(AutoModel).half().float().eval()

    @torch.inference_mode()
    def embed(self, texts: Sequence[str]) -> np.ndarray:
        vectors = np.zeros((len(texts), self._backbone.config.hidden_size), np.float32)
        for rows in batches(range(len(texts)), _BATCH, lambda row: len(texts[row])):
            own = [texts[row] for row in rows]
            inputs = self._backbone.tokenizer(
                own, padding=True, truncation=True, max_length=_LONGEST, return_tensors="pt"
            )
            with torch.autocast("cpu", enabled=False):
                states = self._network(
                    input_ids=inputs["input_ids"], attention_mask=inputs["attention_mask"]
                )[0]
            real = inputs["attention_mask"][..., None]
            vectors[rows] = ((states * real).sum(1) / real.sum(1).clamp(min=1)).numpy()
        return vectors

    def save(self, folder: Path) -> None:
        deepcopy(self._network).half().save_pretrained(folder)
        self._backbone.tokenizer.save_pretrained(folder)
