"""An epoch of `unimind-n`, against the same samples in shuffled float32 batches.

    python -m benchmarks.unimind_speed CORPUS@train [--samples N] [--set KEY=VALUE]...

The peer is the usual loop over the same Hugging Face network: each batch padded to its longest sample,
the network's own loss, clipping, and fused AdamW.
"""

import argparse
import random
import time
from collections.abc import Sequence
from typing import Any

import torch

from mgcrs_data.corpus import Corpus
from mgcrs_data.models import Context, Training, resolve
from mgcrs_data.models.neural.batching import batches, chunks
from mgcrs_data.models.neural.hardware import accelerator
from mgcrs_data.models.neural.pretraining import stage_of
from mgcrs_data.models.neural.rows import Row, collate
from mgcrs_data.models.neural.trainer import train
from mgcrs_data.models.papers.base import flat
from mgcrs_data.models.papers.unimind import UniMind
from mgcrs_data.tasks import Material


def ours(model: UniMind, rows: Sequence[Row]) -> None:
    train(model.network, stage_of("timing", model.network, rows, [], 1), model.settings, 0)


def peer(model: UniMind, rows: Sequence[Row]) -> None:
    device = accelerator().device
    network: Any = model.network.to(device).backbone.train()
    optimizer = torch.optim.AdamW(network.parameters(), model.settings.learning_rate, fused=True)
    for chosen in chunks(rows, model.settings.batch_size):
        source, real, target, wanted, _ = (tensor.to(device) for tensor in collate(chosen))
        said = torch.cat([model.network.lead[:, -1:].expand(len(chosen), -1), target[:, :-1]], 1)
        labels = target.masked_fill(~wanted, -100)
        loss = network(input_ids=source, attention_mask=real, decoder_input_ids=said, labels=labels).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        loss.item()


def padded(order: Sequence[Sequence[Row]]) -> int:
    """The positions that a network computes for these batches."""
    return sum(len(b) * (max(len(r.source) for r in b) + max(len(r.target) for r in b)) for b in order)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--samples", type=int, default=192, help="how many of the corpus's are drawn")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    given = parser.parse_args()
    corpus = Corpus.load(given.corpus)
    context = Context(next(iter(corpus)).language, ("response",), catalogue=corpus.catalogue)
    model = resolve("unimind-n", dict(pair.split("=", 1) for pair in given.set)).create(context)
    assert isinstance(model, UniMind)
    every = flat(model.prepare(Training(Material(corpus)))[0])
    rows, size = random.Random(0).sample(every, min(given.samples, len(every))), model.settings.batch_size
    peer(model, rows[:2])  # Neither side pays for the first call's set-up.
    # The peer's two halves stand around ours, so that a drift in the machine's load hits both.
    half = len(rows) // size // 2 * size
    seconds = {ours: 0.0, peer: 0.0}
    for side, share in ((peer, rows[:half]), (ours, rows), (peer, rows[half:])):
        started = time.perf_counter()
        side(model, share)
        seconds[side] += time.perf_counter() - started
    print(f"{len(rows)} samples, {sum(map(len, rows)):,} tokens, {accelerator().mixed_precision=}\n")
    print("| loop | seconds | positions computed |\n| --- | ---: | ---: |")
    print(f"| shuffled float32 | {seconds[peer]:.1f} | {padded(chunks(rows, size)):,} |")
    print(
        f"| unimind-n | {seconds[ours]:.1f} | {padded(batches(rows, size, Row.bucket, random.Random(0))):,} |"
    )
    print(f"\nratio {seconds[peer] / seconds[ours]:.2f}")


if __name__ == "__main__":
    main()
