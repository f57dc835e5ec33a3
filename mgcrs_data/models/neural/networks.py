"""What the trainer and the decoder ask of a network that reads rows."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from mgcrs_data.models.neural.rows import Batch, Row, collate
from mgcrs_data.models.neural.vocabulary import Vocabulary


class RowNetwork(nn.Module, ABC):
    """A Hugging Face model, and the loss of a row."""

    pad_left: ClassVar[bool] = False

    def __init__(self, backbone: Any) -> None:
        super().__init__()
        self.backbone: Any = backbone
        self._grown = 0

    @abstractmethod
    def losses(self, batch: Batch) -> Tensor:
        """The negative log-likelihood of each row's target."""

    def forward(self, batch: Batch) -> Tensor:
        return self.losses(batch).mean()

    def collate(self, rows: Sequence[Row]) -> Batch:
        return collate(rows, self.pad_left)

    def grow(self, vocabulary: Vocabulary) -> None:
        """Give an embedding to each token that was added since the last call."""
        first = self._grown or vocabulary.first_added
        if first < len(vocabulary):
            self._resize(vocabulary, first)
        self._grown = len(vocabulary)

    def _resize(self, vocabulary: Vocabulary, first: int) -> None:
        resize(self.backbone, vocabulary, first)


@torch.no_grad()
def resize(model: Any, vocabulary: Vocabulary, first: int) -> None:
    """A new token starts at the mean of its name's tokens, or without a name, at random among the old."""
    model.resize_token_embeddings(len(vocabulary), mean_resizing=False)
    layers = filter(None, (model.get_input_embeddings(), model.get_output_embeddings()))
    for table in dict.fromkeys(layer.weight for layer in layers):
        old = table[: vocabulary.first_added]
        noise = torch.randn(len(table) - first, table.shape[1]).to(table.device)
        table[first:] = old.mean(0) + old.std(0) * noise
        for id_ in range(first, len(table)):
            if name := vocabulary.names[id_]:
                table[id_] = old[list(name)].mean(0)


@dataclass
class DecodingCache:
    """What a network keeps between the steps of decoding."""

    cache: Any = None
    encoded: Tensor | None = None

    def select(self, rows: Tensor) -> None:
        self.cache.reorder_cache(rows)
        self.encoded = None if self.encoded is None else self.encoded[rows]


class Decoder(RowNetwork):
    """A network that writes its target a token at a time, after the tokens of `lead`."""

    def __init__(self, backbone: Any, lead: Sequence[int]) -> None:
        super().__init__(backbone)
        self.lead = nn.Buffer(torch.tensor([lead], dtype=torch.long), persistent=False)

    @abstractmethod
    def _run(self, batch: Batch, decoder_input_ids: Tensor, memory: DecodingCache | None) -> Any:
        """The backbone's output. If `memory` has a cache, only the last of the ids is new."""

    def losses(self, batch: Batch) -> Tensor:
        real = batch.target_mask
        logits = self._logits(batch, batch.target[:, :-1], real, None)
        losses = functional.cross_entropy(logits, batch.target[real], reduction="none")
        return logits.new_zeros(real.shape).masked_scatter(real, losses).sum(1)

    def next_logits(self, batch: Batch, decoder_input_ids: Tensor, memory: DecodingCache) -> Tensor:
        last = decoder_input_ids.new_ones(len(decoder_input_ids), 1, dtype=torch.bool)
        return self._logits(batch, decoder_input_ids, last, memory)

    def _logits(
        self, batch: Batch, decoder_input_ids: Tensor, wanted: Tensor, memory: DecodingCache | None
    ) -> Tensor:
        """At the `wanted` ones of the last positions only, since the output layer is the widest by far."""
        hook = self.backbone.get_output_embeddings().register_forward_pre_hook(
            lambda _, states: states[0][:, -wanted.shape[1] :][wanted][None]
        )
        lead = self.lead.expand(len(decoder_input_ids), -1)
        with hook:
            output = self._run(batch, torch.cat([lead, decoder_input_ids], 1), memory)
        if memory is not None:
            memory.cache = output.cache
        logits: Tensor = output.logits[0].float()
        return logits


class DecoderOnly(Decoder):
    """One stack that reads the source and goes on with the target."""

    pad_left = True

    def _run(self, batch: Batch, decoder_input_ids: Tensor, memory: DecodingCache | None) -> Any:
        cache = memory and memory.cache
        ids = torch.cat([batch.source, decoder_input_ids], 1)
        real = torch.cat([batch.source_mask, torch.ones_like(decoder_input_ids, dtype=torch.bool)], 1)
        new = slice(None if cache is None else -1, None)
        return self.backbone(
            **self._inputs(batch, ids, real, new),
            position_ids=(real.cumsum(1) - 1).clamp(min=0)[:, new],
            cache=cache,
            use_cache=memory is not None,
        )

    def _inputs(self, batch: Batch, ids: Tensor, real: Tensor, new: slice) -> dict[str, Tensor]:
        return {"input_ids": ids[:, new], "attention_mask": real}
