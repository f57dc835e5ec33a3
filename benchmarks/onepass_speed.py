"""`onepass` against the papers' recipe: an epoch, and predicting all tasks. Also a turn of chat.

    python -m benchmarks.onepass_speed RUN CORPUS@dev [--dialogues N]

RUN is a finished run of `onepass` with `--tasks all`. Both sides work on the same dialogues, from their
samples to the last update or output. The peer's epoch covers only `nlu`, `dap` and `nlg`.
"""

import argparse
import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial

import torch
from msgspec.structs import replace
from torch.utils.flop_counter import FlopCounterMode

from mgcrs_data.corpus import Corpus, Dialogue, draw
from mgcrs_data.dialogue import Conversation
from mgcrs_data.models import Model, Training, load_model
from mgcrs_data.models.neural.hardware import accelerator
from mgcrs_data.models.neural.onepass.network import OnePass
from mgcrs_data.models.pipeline import Pipeline
from mgcrs_data.tasks import TASKS, Material, Sample, samples

from .onepass_peer import Peer

_EPOCHS = 3  # Ours is so short that one would time the optimizer's set-up.


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def side_by_side(
    ours: Callable[[], float], peer: Callable[[Sequence[Sample]], None], given: Sequence[Sample]
) -> tuple[float, float]:
    """Ours before and after the peer, so that a drift in the machine's load hits both."""
    peer(given[:2])  # Neither side pays for the first call's set-up.
    before, theirs, after = ours(), seconds(partial(peer, given)), ours()
    return (before + after) / 2, theirs


def peak_flops() -> float:
    """Of a large matrix product, in the precision that training uses."""
    hardware, size = accelerator(), 2048
    dtype = torch.bfloat16 if hardware.mixed_precision == "bf16" else torch.float32
    matrix = torch.randn(size, size, dtype=dtype, device=hardware.device)
    return 2 * size**3 / min(seconds(lambda: (matrix @ matrix)[0, 0].item()) for _ in range(10))


def print_profile(epochs: Callable[[], None], epoch_seconds: float) -> None:
    with FlopCounterMode(display=False) as counter:
        epochs()
    reached, peak = counter.get_total_flops() / _EPOCHS / epoch_seconds, peak_flops()
    print(f"\ntraining reaches {reached / 1e9:.0f} of {peak / 1e9:.0f} GFLOPS, {reached / peak:.0%}\n")
    with torch.profiler.profile() as profile:
        whole = seconds(epochs)
    for event in sorted(profile.key_averages(), key=lambda event: -event.self_cpu_time_total)[:10]:
        print(f"{event.self_cpu_time_total / 1e6 / whole:6.1%} {event.key}")


def chat_turns(model: Model, dialogues: Sequence[Dialogue]) -> list[float]:
    times = []
    for dialogue in dialogues:
        conversation = Conversation(model, dialogue.profile)
        times += [seconds(partial(conversation.say, t.text)) for t in dialogue.turns if t.speaker == "user"]
    return times


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("corpus")
    parser.add_argument("--dialogues", type=int, default=5)
    given = parser.parse_args(arguments)
    trained, dialogues = load_model(given.run), draw(Corpus.load(given.corpus), given.dialogues)
    if not (isinstance(trained, Pipeline) and isinstance(network := trained.network, OnePass)):
        parser.error(f"{given.run} has no one-pass transformer")
    peer = Peer(network.settings.backbone, accelerator().device)

    fresh = OnePass(replace(network.settings, epochs=_EPOCHS), trained.context)
    _, (_, stage) = fresh.prepare(Training(Material(dialogues)))
    epochs = partial(fresh.train, stage)
    epochs()
    taught = samples(dialogues, ["nlu", "dap", "nlg"])
    training = side_by_side(lambda: seconds(epochs) / _EPOCHS, peer.epoch, taught)

    # Predicting is timed once, on dialogues that it has not met, since it caches what it spells.
    posed = samples(dialogues, TASKS)
    others = [d for d in draw(Corpus.load(given.corpus), given.dialogues + 2) if d not in dialogues]
    trained.predict([sample.example for sample in samples(others, TASKS)])
    predicting = (
        seconds(partial(trained.predict, [sample.example for sample in posed])),
        seconds(partial(peer.predict, posed)),
    )

    print(
        f"{len(dialogues)} dialogues, {torch.get_num_threads()} threads, {accelerator().mixed_precision=}\n"
    )
    print("| seconds a dialogue | onepass | peer | ratio |\n| --- | ---: | ---: | ---: |")
    for name, (ours, theirs) in (("an epoch", training), ("predicting all tasks", predicting)):
        print(
            f"| {name} | {ours / len(dialogues):.2f} | {theirs / len(dialogues):.1f} | {theirs / ours:.1f} |"
        )
    turns = chat_turns(trained, dialogues[:2])
    print(f"\na turn of chat: median {statistics.median(turns):.2f} s, longest {max(turns):.2f} s")
    print_profile(epochs, training[0])


if __name__ == "__main__":
    main()
