"""Models of earlier formats.

In format 1, `linear`, `retrieval` and `onepass` each kept their state in one file. In format 2, they had no
grounding, the generator `retrieval` had no fact check, and some settings were there only to raise F1.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from msgspec import DecodeError, msgpack

_STATES = {"linear": "planner", "retrieval": "memory", "onepass": "learned"}
_RENAMED = {"expectation.safetensors": "scorer.safetensors", "briefing.msgpack": "prompts.msgpack"}
_DROPPED = ("staying", "splice_donors", "splice_beam", "splice_rounds", "splice_cost")


def current_settings(model: str, settings: dict[str, Any]) -> dict[str, Any]:
    """Those of a model of an earlier format, as it is to be created today."""
    if model in _STATES:
        return settings | {"grounding": "none"}
    return {name: value for name, value in settings.items() if model != "pipeline" or name not in _DROPPED}


def learned_in_format_1(model: str, tasks: tuple[str, ...]) -> tuple[str, ...]:
    """Those three learned acts and replies, whichever tasks their run had."""
    return tuple(dict.fromkeys((*tasks, "nlu", "dap", "nlg"))) if model in _STATES else tasks


@contextmanager
def migrated(folder: Path, version: int, model: str, generator: object) -> Iterator[Path]:
    """A temporary folder with the model as it is saved today. The run itself is left as it is."""
    if generator != "retrieval" and (version > 1 or model not in (*_STATES, "causal-lm", "endpoint")):
        yield folder
        return
    with TemporaryDirectory() as scratch:
        new = Path(scratch)
        for path in filter(Path.is_file, folder.iterdir()):
            shutil.copyfile(path, new / _RENAMED.get(path.name, path.name))
        if version == 1 and model in _STATES:
            _split_state(new, model)
        if generator == "retrieval" and (path := new / "generator.msgpack").exists():
            path.write_bytes(
                msgpack.encode((msgpack.decode(path.read_bytes()), {"known": [], "optional": []}))
            )
        yield new


def _split_state(folder: Path, model: str) -> None:
    old = msgpack.decode((folder / f"{_STATES[model]}.msgpack").read_bytes())
    try:
        states = _states(old)
    except (AttributeError, LookupError, TypeError) as error:
        raise DecodeError(f"{_STATES[model]}.msgpack has another form") from error
    for kind, state in states.items():
        (folder / f"{kind}.msgpack").write_bytes(msgpack.encode(state))
    if model == "onepass":
        from safetensors.torch import load, save_file

        weights = load((path := folder / "network.safetensors").read_bytes())
        save_file({name.replace("cue_", "label_"): tensor for name, tensor in weights.items()}, path)


def _states(old: dict[str, Any]) -> dict[str, Any]:
    """Each of the three files holds the one before it: a planner, then a memory, then all of onepass."""
    memory = old.get("memory", old)
    planner = memory.get("planner", memory)
    shared = {"transitions": planner["habits"], "topicless_goals": planner["topicless_goals"]}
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
