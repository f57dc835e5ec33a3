"""The one decoding path: greedy or top-k, in batches, against cached keys and values."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from accelerate.utils import send_to_device
from torch import Tensor

from mgcrs_data.models.base import Likelihood
from mgcrs_data.models.neural.batching import batches
from mgcrs_data.models.neural.hardware import inference
from mgcrs_data.models.neural.networks import Decoder, DecodingCache, RowNetwork
from mgcrs_data.models.neural.rows import Batch, Row
from mgcrs_data.progress import track

RANKED = 50


@dataclass(frozen=True)
class Rules:
    """How tokens are chosen. `allowed` is a mask over the vocabulary; a `top_k` of 1 is greedy."""

    ends: tuple[int, ...]
    most: int
    allowed: Tensor | None = None
    top_k: int = 1
    seed: int = 0


class Decoded(NamedTuple):
    ids: list[int]  # Without the token that ended them.
    log_probability: float


def in_batches[R](
    network: RowNetwork, rows: Sequence[Row], size: int, title: str, work: Callable[[Batch], Iterable[R]]
) -> list[R]:
    """What `work` finds for each row, in the rows' order."""
    found: dict[int, R] = {}
    with inference(network) as device:
        for indices in track(batches(range(len(rows)), size, lambda index: rows[index].bucket()), title):
            batch = send_to_device(network.collate([rows[index] for index in indices]), device)
            found.update(zip(indices, work(batch), strict=True))
    return [found[index] for index in range(len(rows))]


def likelihoods(network: RowNetwork, rows: Sequence[Row], size: int) -> list[Likelihood]:
    losses = in_batches(network, rows, size, "perplexity", lambda batch: network.losses(batch).tolist())
    return [Likelihood(loss, len(row.target)) for loss, row in zip(losses, rows, strict=True)]


def best(scores: Tensor, candidates: Sequence[int]) -> list[list[int]]:
    """For each row of scores, which has a column per candidate, the best candidates."""
    places = scores.topk(min(RANKED, len(candidates))).indices.tolist()
    return [[candidates[place] for place in row] for row in places]


def rank(decoder: Decoder, rows: Sequence[Row], size: int, candidates: list[int]) -> list[list[int]]:
    """The candidate tokens that are likeliest to come first."""

    def work(batch: Batch) -> list[list[int]]:
        logits = decoder.next_logits(batch, batch.source[:, :0], DecodingCache())
        return best(logits[:, candidates], candidates)

    return in_batches(decoder, rows, size, "ranking", work)


def decode(decoder: Decoder, rows: Sequence[Row], size: int, rules: Rules) -> list[Decoded]:
    return in_batches(decoder, rows, size, "decoding", lambda batch: _decode(decoder, batch, rules))


def _decode(decoder: Decoder, batch: Batch, rules: Rules) -> list[Decoded]:
    device, count = batch.source.device, len(batch.source)
    ends = torch.tensor(rules.ends, device=device)
    banned = None if rules.allowed is None else ~rules.allowed.to(device)
    # A row's draws follow from its own source, so that no other row can change them.
    sources = zip(batch.source.cpu(), batch.source_mask.cpu(), strict=True)
    rngs = [random.Random(f"{rules.seed} {ids[real].tolist()}") for ids, real in sources]
    active = torch.arange(count, device=device)
    decoder_input_ids, memory = batch.source[:, :0], DecodingCache()
    totals = torch.zeros(count, device=device)
    texts: dict[int, list[int]] = {}
    while decoder_input_ids.shape[1] < rules.most and len(active):
        scores = decoder.next_logits(batch, decoder_input_ids, memory).log_softmax(-1)
        if banned is not None:
            scores = scores.masked_fill(banned, -torch.inf)
        draws = torch.tensor([rngs[row].random() for row in active.tolist()], device=device)
        tokens = _choose(scores, rules.top_k, draws)
        totals[active] += scores.gather(1, tokens)[:, 0]
        decoder_input_ids, ended = torch.cat([decoder_input_ids, tokens], 1), torch.isin(tokens[:, 0], ends)
        if ended.any():
            texts.update(zip(active[ended].tolist(), decoder_input_ids[ended, :-1].tolist(), strict=True))
            going = (~ended).nonzero()[:, 0]
            active, decoder_input_ids, batch = active[going], decoder_input_ids[going], batch.select(going)
            memory.select(going)
    texts.update(zip(active.tolist(), decoder_input_ids.tolist(), strict=True))
    return [Decoded(texts[row], total) for row, total in enumerate(totals.tolist())]


def _choose(scores: Tensor, top_k: int, draws: Tensor) -> Tensor:
    top = scores.topk(min(top_k, scores.shape[1]))
    passed = (top.values.softmax(-1).cumsum(-1)[:, :-1] < draws[:, None]).sum(-1, keepdim=True)
    return top.indices.gather(1, passed)
