"""The one training loop."""

import logging
import math
import random
import time
from collections.abc import Callable, Sequence, Sized
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import torch
from accelerate.utils import send_to_device
from torch import nn
from transformers import get_linear_schedule_with_warmup

from mgcrs_data.errors import MgcrsError
from mgcrs_data.models.neural.hardware import accelerator
from mgcrs_data.models.neural.settings import NeuralSettings
from mgcrs_data.progress import track

log = logging.getLogger(__name__)
T = TypeVar("T", bound=Sized)

_WARM_UP, _NEW_WEIGHTS_SPEED, _BUCKET_BATCHES = 0.06, 10, 32


@dataclass(frozen=True)
class Stage(Generic[T]):
    """One stretch of training, such as pre-training or fine-tuning. An item's `len` is its tokens."""

    name: str
    items: Sequence[T]
    dev: Sequence[T]
    collate: Callable[[Sequence[T]], Any]
    epochs: int


def batches(items: Sequence[T], size: int, shuffle: random.Random | None = None) -> list[list[T]]:
    """Batches of items of similar length, so that little is padding."""
    order = shuffle.sample(items, len(items)) if shuffle else list(items)
    pool = size * _BUCKET_BATCHES
    order = [
        item for start in range(0, len(order), pool) for item in sorted(order[start : start + pool], key=len)
    ]
    result = [order[start : start + size] for start in range(0, len(order), size)]
    return shuffle.sample(result, len(result)) if shuffle else result


def train(network: nn.Module, stage: Stage[T], settings: NeuralSettings, seed: int) -> None:
    """Train a network whose `forward` gives a batch's loss. With dev items, its best epoch is kept.

    Weights outside `network.backbone` are new, and learn faster.
    """
    if not (stage.items and stage.epochs):
        return
    hardware = accelerator()
    optimizer = _optimizer(network.to(hardware.device), settings.learning_rate)
    steps = stage.epochs * math.ceil(len(stage.items) / settings.batch_size)
    schedule = get_linear_schedule_with_warmup(optimizer, int(_WARM_UP * steps), steps)  # type: ignore[no-untyped-call]
    prepared, optimizer = hardware.prepare(network, optimizer)
    best_loss, best_epoch, best_weights = math.inf, 0, None
    for epoch in range(1, stage.epochs + 1):
        started, total = time.perf_counter(), torch.zeros((), device=hardware.device)
        torch.manual_seed(seed + epoch)
        prepared.train()
        order = batches(stage.items, settings.batch_size, random.Random(f"{seed} {epoch}"))
        for batch in track(order, f"{stage.name}, epoch {epoch} of {stage.epochs}"):
            loss = prepared(send_to_device(stage.collate(batch), hardware.device))
            hardware.backward(loss)
            hardware.clip_grad_norm_(prepared.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            total += loss.detach()
        if not total.isfinite():
            raise MgcrsError(f"{stage.name} diverged in epoch {epoch}; try a lower --set learning_rate")
        report = f"{stage.name}, epoch {epoch} of {stage.epochs}: loss {float(total) / len(order):.3f}"
        if stage.dev:
            dev_loss = _mean_loss(prepared, stage, settings.batch_size, hardware.device)
            report += f", dev loss {dev_loss:.3f}"
            if dev_loss < best_loss:
                best_loss, best_epoch = dev_loss, epoch
                best_weights = {name: w.to("cpu", copy=True) for name, w in network.state_dict().items()}
        log.info("%s (%.0f s)", report, time.perf_counter() - started)
        if stage.dev and epoch - best_epoch >= settings.patience:
            break
    hardware.unwrap_model(prepared, keep_fp32_wrapper=False)
    hardware.free_memory()
    if best_weights:
        log.info("keeping epoch %d", best_epoch)
        network.load_state_dict(best_weights)


def _optimizer(network: nn.Module, learning_rate: float) -> torch.optim.Optimizer:
    old: list[nn.Parameter] = []
    new: list[nn.Parameter] = []
    for name, weights in network.named_parameters():
        if weights.requires_grad:
            (old if name.startswith("backbone.") else new).append(weights)
    groups: list[dict[str, Any]] = [
        {"params": old},
        {"params": new, "lr": learning_rate * _NEW_WEIGHTS_SPEED},
    ]
    return torch.optim.AdamW(groups, lr=learning_rate, fused=True)


@torch.no_grad()
def _mean_loss(network: nn.Module, stage: Stage[T], size: int, device: torch.device) -> float:
    network.eval()
    order = track(batches(stage.dev, size), "dev loss")
    total = sum(float(network(send_to_device(stage.collate(batch), device))) * len(batch) for batch in order)
    return total / len(stage.dev)
