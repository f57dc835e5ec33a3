"""Models of format 1, in which `linear`, `retrieval` and `onepass` each kept their state in one file."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from msgspec import DecodeError, msgpack

_STATES = {"linear": "planner", "retrieval": "memory", "onepass": "learned"}
_RENAMED = {"expectation.safetensors": "scorer.safetensors", "briefing.msgpack": "prompts.msgpack"}


def learned_in_format_1(model: str, tasks: tuple[str, ...]) -> tuple[str, ...]:
    """Those three learned acts and replies, whichever tasks their run had."""
    return tuple(dict.fromkeys((*tasks, "nlu", "dap", "nlg"))) if model in _STATES else tasks


@contextmanager
def from_format_1(folder: Path, model: str) -> Iterator[Path]:
    """A temporary folder with the model as it is saved today. The run itself is left as it is."""
    if model not in (*_STATES, "causal-lm", "endpoint"):
        yield folder
        return
    with TemporaryDirectory() as scratch:
        new = Path(scratch)
        for path in filter(Path.is_file, folder.iterdir()):
            shutil.copyfile(path, new / _RENAMED.get(path.name, path.name))
        if model in _STATES:
            old = msgpack.decode((folder / f"{_STATES[model]}.msgpack").read_bytes())
            try:
                states = _states(old)
            except (AttributeError, LookupError, TypeError) as error:
                raise DecodeError(f"{_STATES[model]}.msgpack has another form") from error
            for kind, state in states.items():
                (new / f"{kind}.msgpack").write_bytes(msgpack.encode(state))
        if model == "onepass":
            from safetensors.torch import load_file, save_file

            weights = load_file(folder / "network.safetensors")
            save_file(
                {k.replace("cue_", "label_"): w for k, w in weights.items()}, new / "network.safetensors"
            )
        yield new


def _states(old: dict[str, Any]) -> dict[str, Any]:
    """Each of the three files holds the one before it: a planner, then a memory, then all of onepass."""
    memory = old.get("memory", old)
    planner = memory.get("planner", memory)
    known = [label for side in planner["sides"].values() for label in side["reader"]["cues"]]
    shared = {
        "transitions": planner["habits"],
        "topicless_goals": planner["topicless_goals"],
        "known_labels": known,
    }
    user, bot = (
        {**side, **shared, "classifier": _with_labels(side["reader"])}
        for side in (planner["sides"]["user"], planner["sides"]["bot"])
    )
    states = {
        "nlu": user,
        "policy": (bot, old.get("forest") and _with_labels(old["forest"])),
        "ranker": planner["recommender"],
        "facts": memory.get("facts"),
        "generator": memory.get("neighbours"),
    }
    if writer := old.get("writer"):
        features, fact_check = writer["witness"], writer["faithfulness"]
        states["generator"] = {"index": memory["neighbours"], "features": features, "fact_check": fact_check}
        states["network"] = {"outputs": _with_labels(old["outputs"]), "weight": old["blend"][0]}
    return states


def _with_labels(state: dict[str, Any]) -> dict[str, Any]:
    return state | {"labels": state["cues"]}
