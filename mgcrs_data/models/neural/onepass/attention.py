"""Attention under a bias of our own, with a preallocated cache. It plugs into a Hugging Face backbone."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface

NAME = "mgcrs_onepass"
_PER_EXCHANGE, _FARTHEST = 2.0, 3


def distance_bias(query_exchanges: Tensor, key_exchanges: Tensor, visible: Tensor) -> Tensor:
    """Positions restart in each exchange, so this is what tells recent from old."""
    distance = (query_exchanges[..., :, None] - key_exchanges[..., None, :]).clamp(0, _FARTHEST)
    return (-_PER_EXCHANGE * distance).masked_fill(~visible, -torch.inf)


class Cache:
    """The keys and values of everything read so far, for each layer."""

    def __init__(self) -> None:
        self._layers: dict[nn.Module, tuple[Tensor, int]] = {}

    def extend(self, layer: nn.Module, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        new = torch.stack([keys, values])
        store, length = self._layers.get(layer, (new[..., :0, :], 0))
        end = length + new.shape[-2]
        if end > store.shape[-2]:
            grown = new.new_empty(*new.shape[:-2], 3 * end, new.shape[-1])
            grown[..., :length, :] = store[..., :length, :]
            store = grown
        store[..., length:end, :] = new
        self._layers[layer] = store, end
        return store[0, ..., :end, :], store[1, ..., :end, :]


def _attend(
    layer: nn.Module,
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
    _mask: Tensor | None,
    *,
    bias: Tensor,
    store: Cache | None,
    **_: Any,
) -> tuple[Tensor, None]:
    if store is not None:
        keys, values = store.extend(layer, keys, values)
    mixed = nn.functional.scaled_dot_product_attention(queries, keys, values, bias[:, None].to(queries.dtype))
    return mixed.transpose(1, 2), None


AttentionInterface.register(NAME, _attend)
