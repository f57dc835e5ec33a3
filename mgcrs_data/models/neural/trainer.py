"""The one training loop."""

import logging
import math
import random
import time
from collections.abc import Callable, Sequence, Sized
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import send_to_device
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from mgcrs_data.errors import MgcrsError
from mgcrs_data.models import processes
from mgcrs_data.models.neural.batching import batches, chunks
from mgcrs_data.models.neural.checkpoints import Checkpoint, Progress
from mgcrs_data.models.neural.hardware import accelerator, memory_advice, repeatable
from mgcrs_data.models.neural.settings import NeuralSettings
from mgcrs_data.models.neural.weights import copy_weights, live_weights, put_weights
from mgcrs_data.progress import track

log = logging.getLogger(__name__)

_WARM_UP, _NEW_WEIGHTS_SPEED = 0.06, 10


@dataclass(frozen=True)
class Stage[T: Sized]:
    """One stretch of training, such as pre-training or fine-tuning. An item's `len` is its tokens.

    Its name is that of its checkpoint. Items that are close in `length` share a batch.
    """

    name: str
    items: Sequence[T]
    dev: Sequence[T]
    collate: Callable[[Sequence[T]], Any]
    epochs: int
    length: Callable[[T], Any] = len


def train[T: Sized](
    network: nn.Module, stage: Stage[T], settings: NeuralSettings, seed: int, checkpoints: Path | None = None
) -> None:
    """Train a network whose `forward` gives a batch's mean loss. With dev items, its best epoch is kept.

    Weights outside `network.backbone` are new, and learn faster. A stage that has a file in
    `checkpoints` goes on from there.
    """
    if not (stage.items and stage.epochs):
        return
    checkpoint = Checkpoint(checkpoints, stage.name, settings.checkpoint_seconds)
    with memory_advice(_advice(settings)), repeatable():
        progress = checkpoint.read()
        if progress.weights:
            put_weights(network, progress.weights)
            where = f"is at step {progress.step} of epoch {progress.epoch}"
            log.info("resuming: %s %s", stage.name, "was finished" if progress.finished else where)
        if not progress.finished:
            _Loop(network, stage, settings, seed, checkpoint, progress).run()


def _advice(settings: NeuralSettings) -> str:
    rest = "a smaller backbone, or a lower max_source or fewer layers where the model has them"
    if settings.batch_size == 1:
        return f"Try {rest}"
    size = settings.batch_size // 2
    accumulation = round(settings.batch_size * settings.accumulation / size)
    return f"Try --set batch_size={size} --set accumulation={accumulation}, or {rest}"


class _Loop[T: Sized]:
    def __init__(
        self,
        network: nn.Module,
        stage: Stage[T],
        settings: NeuralSettings,
        seed: int,
        checkpoint: Checkpoint,
        progress: Progress,
    ) -> None:
        self.stage, self.settings, self.seed, self.checkpoint = stage, settings, seed, checkpoint
        self.hardware = accelerator()
        self.network = network.to(self.hardware.device)
        self.optimizer = _optimizer(network, settings.learning_rate)
        self.rates = [group["lr"] for group in self.optimizer.param_groups]
        if progress.optimizer:
            self.optimizer.load_state_dict(progress.optimizer)
        progress.weights, progress.optimizer = {}, {}
        self.progress = progress
        self.linked = None
        if processes.count() > 1:
            # A batch of one task leaves the other tasks' heads unused.
            self.linked = DistributedDataParallel(
                network, broadcast_buffers=False, find_unused_parameters=True
            )

    def run(self) -> None:
        progress, stage = self.progress, self.stage
        while True:
            started = time.perf_counter()
            title = f"{stage.name}, epoch {progress.epoch} of {stage.epochs}"
            report = f"loss {self._epoch(title):.3f}"
            if stage.dev:
                dev_loss = self._dev_loss()
                report += f", dev loss {dev_loss:.3f}"
                if dev_loss < progress.best_loss:
                    progress.best_loss, progress.best_epoch = dev_loss, progress.epoch
                    progress.best_weights = copy_weights(self.network)
            log.info("%s: %s (%.0f s)", title, report, time.perf_counter() - started)
            stalled = stage.dev and progress.epoch - progress.best_epoch >= self.settings.patience
            if stalled or progress.epoch == stage.epochs:
                break
            progress.epoch, progress.step, progress.loss = progress.epoch + 1, 0, 0.0
            self._save_if_due(epoch_ended=True)
        if progress.best_weights:
            log.info("keeping epoch %d", progress.best_epoch)
            put_weights(self.network, progress.best_weights)
        self.checkpoint.write(Progress(finished=True, weights=live_weights(self.network)))

    def _epoch(self, title: str) -> float:
        progress, stage, settings = self.progress, self.stage, self.settings
        shuffle = random.Random(f"{self.seed} {progress.epoch}")
        order = batches(stage.items, settings.batch_size, stage.length, shuffle)
        # Each batch has its own seed for dropout, whichever process gets it and whenever.
        seeded = [(shuffle.getrandbits(32), batch) for batch in order]
        steps = chunks(seeded, settings.accumulation * processes.count())
        self.network.train()
        for step in track(steps[progress.step :], title):
            factor = lr_factor((progress.epoch - 1) * len(steps) + progress.step, stage.epochs * len(steps))
            for group, rate in zip(self.optimizer.param_groups, self.rates, strict=True):
                group["lr"] = rate * factor
            progress.loss += self._step(step)
            if not math.isfinite(progress.loss):
                raise MgcrsError(f"{title} diverged; try a lower --set learning_rate")
            progress.step += 1
            self._save_if_due()
        return progress.loss / len(stage.items)

    def _step(self, step: list[tuple[int, list[T]]]) -> float:
        """One update from the batches of all processes. Returns the sum of their items' losses."""
        items = sum(len(batch) for _, batch in step)
        own = step[processes.rank() :: processes.count()]
        total = torch.zeros((), device=self.hardware.device)
        # A process that the last step leaves without a batch must still join the exchange of gradients.
        for number, (seed, batch) in enumerate(own or step[:1], 1):
            torch.manual_seed(seed)
            with self.linked.no_sync() if self.linked and number < len(own) else nullcontext():
                loss = self._loss(self.linked or self.network, batch) * bool(own)
                # The exchange averages over processes.
                torch.autograd.backward(loss * processes.count() / items)
            total += loss.detach()
        nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        self.optimizer.step()
        self.optimizer.zero_grad()
        return float(self.hardware.reduce(total, "sum") if self.linked else total)

    def _loss(self, network: nn.Module, batch: list[T]) -> Tensor:
        with self.hardware.autocast():
            mean: Tensor = network(send_to_device(self.stage.collate(batch), self.hardware.device))
        return mean.float() * len(batch)

    @torch.no_grad()
    def _dev_loss(self) -> float:
        self.network.eval()
        order = batches(self.stage.dev, self.settings.batch_size, self.stage.length)
        own = track(order[processes.rank() :: processes.count()], "dev loss")
        totals = processes.on_each(lambda: sum(float(self._loss(self.network, batch)) for batch in own))
        return sum(totals) / len(self.stage.dev)

    def _save_if_due(self, epoch_ended: bool = False) -> None:
        if self.checkpoint.due(epoch_ended):
            state = self.optimizer.state_dict()
            self.checkpoint.write(replace(self.progress, weights=live_weights(self.network), optimizer=state))


def lr_factor(step: int, steps: int) -> float:
    """The share of the learning rate: up in a line, then down to nothing."""
    warm = int(_WARM_UP * steps)
    return (step + 1) / (warm + 1) if step < warm else (steps - step) / (steps - warm)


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
    return torch.optim.AdamW(groups, lr=learning_rate, weight_decay=0.01, fused=True)
