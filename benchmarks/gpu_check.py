"""Trains, resumes and decodes every neural model on a GPU, with random weights and no network.

    python -m benchmarks.gpu_check [--cpu] [--models a,b]

With --cpu the backbones are tiny and no GPU is needed; that checks this script, and not a GPU.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch.optim.optimizer import register_optimizer_step_pre_hook

import mgcrs_data
from mgcrs_data.corpus import Corpus
from mgcrs_data.formats import convert
from mgcrs_data.models import Context, Training, load_model, resolve, save_model
from mgcrs_data.models.neural.hardware import accelerator
from mgcrs_data.models.neural.weights import copy_weights
from mgcrs_data.tasks import Material, samples

from .random_backbones import make_backbones

# A model, and the kind of backbone that it is checked on.
CHECKS = (
    ("onepass", "bert"),
    ("unimind-n", "bart"),
    ("unimind-s", "t5"),
    ("seq2seq", "bert"),
    ("encoder", "bert"),
    ("plato-prompt", "bert"),
    ("plato-prompt-e2e", "bert"),
    ("pmt", "bert"),
    ("causal-lm", "llama"),
)
# A GPU may add up in another order each time. A resumption that went wrong is off by a step, of about 1e-4.
_MOST_DRIFT = 1e-5
_EPOCHS = 2


class Report(NamedTuple):
    trained_per_second: float
    predicted_per_second: float
    drift: float
    faults: list[str]


class _KilledError(Exception):
    pass


def _fit(model: Any, training: Training, killed_at: int | None = None) -> int:
    """Train, and count the steps."""
    steps = 0

    def count(*_: object) -> None:
        nonlocal steps
        if steps == killed_at:
            raise _KilledError
        steps += 1

    with register_optimizer_step_pre_hook(count), suppress(_KilledError):
        model.fit(training)
    return steps


def check(name: str, backbone: Path, corpus: Corpus, dialogues: int, folder: Path) -> Report:
    known = resolve(name).cls.settings_type.__struct_fields__
    wanted = {"backbone": str(backbone), "epochs": _EPOCHS, "tuning_epochs": 1, "max_target": 16}
    wanted |= {"samples": 2}  # So that onepass decodes too.
    if not torch.cuda.is_available():
        wanted |= {"max_source": 48, "max_target": 4, "batch_size": 16}
    settings = {key: value for key, value in wanted.items() if key in known}
    recipe = resolve(name, settings)
    context = Context(tasks=recipe.cls.tasks, catalogue=corpus.catalogue)
    every = list(corpus)
    material = Material(every[:dialogues])

    unbroken: Any = recipe.create(context)
    started = time.perf_counter()
    steps = _fit(unbroken, Training(material))
    trained = dialogues * _EPOCHS / (time.perf_counter() - started)

    training = Training(material, checkpoints=folder / "checkpoints")
    _fit(resolve(name, settings | {"checkpoint_seconds": 0}).create(context), training, min(3, steps - 1))
    resumed: Any = recipe.create(context)
    repeated = _fit(resumed, training) == steps
    ours, theirs = (
        copy_weights(getattr(one.network, "transformer", one.network)) for one in (resumed, unbroken)
    )
    drift = float(torch.cat([(ours[key] - theirs[key]).float().flatten() for key in ours]).abs().mean())

    examples = [sample.example for sample in samples(every[-dialogues:], recipe.cls.tasks)]
    started = time.perf_counter()
    outputs = resumed.predict(examples)
    predicted = len(examples) / (time.perf_counter() - started)
    save_model(resumed, recipe, folder)
    faults = {
        "it started again instead of resuming": repeated,
        "resuming gave other weights": not drift <= _MOST_DRIFT,
        "the saved model predicts differently": load_model(folder).predict(examples) != outputs,
    }
    return Report(trained, predicted, drift, [fault for fault, found in faults.items() if found])


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", action="store_true")
    parser.add_argument("--models", default=",".join(name for name, _ in CHECKS))
    given = parser.parse_args(arguments)
    if given.cpu == torch.cuda.is_available():
        parser.error(
            "hide the GPU with CUDA_VISIBLE_DEVICES=" if given.cpu else "torch sees no GPU; try --cpu"
        )
    if unknown := set(given.models.split(",")) - set(dict(CHECKS)):
        parser.error(f"no check for {', '.join(unknown)}")
    corpus = convert("mixedfs", [Path(mgcrs_data.__file__).parent / "sample" / "dialogues.jsonl"])
    device = "the CPU" if given.cpu else torch.cuda.get_device_name()
    print(f"On {device}, mixed precision: {accelerator().mixed_precision}\n")
    print("| model | backbone | dialogues trained / s | examples predicted / s | drift | result |")
    print("| --- | --- | ---: | ---: | ---: | --- |")
    failed = False
    with tempfile.TemporaryDirectory() as root:
        backbones = make_backbones(Path(root), corpus, tiny=given.cpu)
        for name in given.models.split(","):
            kind = dict(CHECKS)[name]
            with tempfile.TemporaryDirectory(dir=root) as folder:
                report = check(name, backbones[kind], corpus, 2 if given.cpu else 20, Path(folder))
            figures = (
                f"{report.trained_per_second:.1f} | {report.predicted_per_second:.1f} | {report.drift:.0e}"
            )
            print(f"| {name} | {kind} | {figures} | {'; '.join(report.faults) or 'ok'} |", flush=True)
            failed = failed or bool(report.faults)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
