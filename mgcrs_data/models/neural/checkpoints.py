"""What a killed run needs in order to go on as if nothing had happened."""

import logging
import math
import pickle
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from mgcrs_data.errors import MgcrsError
from mgcrs_data.models import processes
from mgcrs_data.models.neural.weights import Weights
from mgcrs_data.output import atomic_write

log = logging.getLogger(__name__)

# The end of an epoch is saved early, if that takes no more than this share of the time.
_AFFORDABLE = 0.05


@dataclass
class Progress:
    """Where a stage stands. Batches and dropout follow from the position, so no generator is stored."""

    epoch: int = 1
    step: int = 0  # Steps done in this epoch.
    loss: float = 0.0  # The sum over their items.
    best_loss: float = math.inf
    best_epoch: int = 0
    finished: bool = False
    weights: Weights = field(default_factory=dict)
    best_weights: Weights = field(default_factory=dict)
    optimizer: dict[str, Any] = field(default_factory=dict)


class Checkpoint:
    """One stage's file. Only the main process touches it, so machines need no shared disk."""

    def __init__(self, folder: Path | None, stage: str, seconds: float) -> None:
        # Another number of processes takes other steps.
        self._path = folder and folder / f"{stage.replace(' ', '-')}.{processes.count()}.pt"
        self._seconds, self._cost, self._saved = seconds, 0.0, time.monotonic()

    def read(self) -> Progress:
        return processes.on_main(self._read)

    def _read(self) -> Progress:
        if not (self._path and self._path.is_file()):
            return Progress()
        try:
            return Progress(**torch.load(self._path, "cpu", weights_only=True))
        except RuntimeError, OSError, EOFError, TypeError, pickle.UnpicklingError:
            log.warning("%s is damaged, so that stage starts again", self._path)
            return Progress()

    def due(self, epoch_ended: bool = False) -> bool:
        wait = min(self._seconds, self._cost / _AFFORDABLE) if epoch_ended else self._seconds
        return self._path is not None and processes.is_main() and time.monotonic() - self._saved >= wait

    def write(self, progress: Progress) -> None:
        if self._path and processes.is_main():
            started = time.monotonic()
            try:
                with atomic_write(self._path) as file:
                    torch.save(vars(progress), file)
            except (MgcrsError, RuntimeError) as error:  # torch reports a full disk as the latter.
                log.warning("training goes on without a new checkpoint: %s", error)
            self._saved = time.monotonic()
            self._cost = self._saved - started
