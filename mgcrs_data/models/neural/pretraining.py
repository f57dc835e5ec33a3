"""Pre-training on a weighted mixture of corpora, done once for all the runs that start from it."""

import logging
import random
from collections.abc import Callable, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Annotated

import msgspec
import torch
from msgspec import Meta

from mgcrs_data import __version__
from mgcrs_data.cache import cache_folder
from mgcrs_data.errors import DataError, MgcrsError
from mgcrs_data.models import processes
from mgcrs_data.models.base import Count, Size
from mgcrs_data.models.neural.networks import RowNetwork
from mgcrs_data.models.neural.rows import Row
from mgcrs_data.models.neural.settings import NeuralSettings
from mgcrs_data.models.neural.trainer import Stage, train
from mgcrs_data.models.neural.weights import Weights, copy_weights, put_weights, read_weights, write_weights
from mgcrs_data.tasks import Material

log = logging.getLogger(__name__)

_WEIGHT = r"\s*[^=,]+=\s*\d{1,2}(\.\d+)?\s*"


class RowSettings(NeuralSettings, frozen=True, kw_only=True):
    """The settings of the models that read one row per sample."""

    max_source: Annotated[int, Meta(ge=16)] = 512
    max_target: Size = 100
    predict_batch_size: Size = 32
    pretrain_dialogues: Size = 200_000
    # As in kbqa=0.5,kdconv=2: how often an epoch goes through the corpus of that file name. Others: once.
    pretrain_weights: Annotated[str, Meta(pattern=f"^({_WEIGHT}(,{_WEIGHT})*)?$")] = ""
    pretrain_seed: Count = 0  # Apart from the run's seed, so that all seeds share one pre-training.


def mixture[T](
    materials: Sequence[Material], settings: RowSettings, rows_of: Callable[[Material], list[T]]
) -> list[T]:
    """The rows of all corpora, each repeated or thinned out by its weight."""
    if not (materials and settings.pretrain_epochs):
        return []
    pairs = (pair.split("=") for pair in settings.pretrain_weights.split(",") if pair)
    weights = {_stem(name): float(weight) for name, weight in pairs}
    names = [_stem(material.name) for material in materials]
    if unknown := weights.keys() - names:
        log.warning(
            "pretrain_weights names %s, but the corpora are %s", *map(", ".join, (sorted(unknown), names))
        )
    mixed: list[T] = []
    for name, material in zip(names, materials, strict=True):
        if weights.get(name) == 0:
            continue
        rows = rows_of(material.at_most(settings.pretrain_dialogues, settings.pretrain_seed))
        times, share = divmod(weights.get(name, 1.0), 1)
        own = rows * int(times) + random.Random(settings.pretrain_seed).sample(rows, round(share * len(rows)))
        log.info("pre-training on %s samples of %s", f"{len(own):,}", material.name)
        mixed += own
    return mixed


def _stem(name: str) -> str:
    return name.strip().lower().partition("@")[0].removesuffix(".parquet")


def stage_of(
    name: str, network: RowNetwork, rows: Sequence[Row], dev: Sequence[Row], epochs: int
) -> Stage[Row]:
    return Stage(name, rows, dev, network.collate, epochs, Row.bucket)


def pretrain(
    network: RowNetwork, rows: Sequence[Row], settings: RowSettings, checkpoints: Path | None
) -> None:
    """Train on the rows, or take the weights of an earlier run that did exactly this."""
    if not rows:
        return
    path = (
        cache_folder("pretrained")
        / f"{processes.on_main(lambda: _digest(network, rows, settings))}.safetensors"
    )
    if weights := processes.on_main(lambda: _stored(path)):
        log.info("pre-training: reusing the checkpoint %s", path.stem)
        put_weights(network, weights)
        return
    stage = stage_of("pre-training", network, rows, [], settings.pretrain_epochs)
    train(network, stage, settings, settings.pretrain_seed, checkpoints)
    if processes.is_main():
        try:
            write_weights(path, copy_weights(network))
        except (MgcrsError, OSError) as error:
            log.warning("the next run will have to pre-train again: %s", error)


def _stored(path: Path) -> Weights:
    try:
        return read_weights(path) if path.is_file() else {}
    except DataError as error:
        log.warning("%s; pre-training again", error)
        return {}


def _digest(network: RowNetwork, rows: Sequence[Row], settings: RowSettings) -> str:
    """Of all that the result depends on: the network as it starts, the rows, and the steps."""
    step = settings.batch_size, settings.accumulation * processes.count(), settings.learning_rate
    recipe = __version__, repr(network), step, settings.pretrain_epochs, settings.pretrain_seed
    digest = sha256(msgspec.json.encode(recipe))
    for weights in network.parameters():
        digest.update(weights.detach().cpu().flatten().view(torch.uint8).numpy().data)
    for row in rows:
        for ids in (row.source, row.target, row.prompts):
            digest.update(len(ids).to_bytes(4) + ids.tobytes())
    return digest.hexdigest()[:24]
