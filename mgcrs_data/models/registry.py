"""Models and their parts by name, imported only when asked for."""

import os
import sys
import tomllib
from collections.abc import Mapping
from importlib import import_module
from inspect import isabstract
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from mgcrs_data.errors import UsageError, needs_extra
from mgcrs_data.models.base import Context, Model, Settings
from mgcrs_data.models.parts import KINDS
from mgcrs_data.resources import resource

DEFAULT_MODEL = "onepass"
# Modules are named from this package down.
MODELS = {
    "previous": "baselines.previous:Previous",
    "popular": "baselines.popular:Popular",
    "pipeline": "pipeline:Pipeline",
    "seq2seq": "papers.seq2seq:Seq2Seq",
    "unimind-n": "papers.unimind:UniMind",
    "encoder": "papers.encoder:Encoder",
    "plato-prompt": "papers.plato:PlatoPrompt",
    "plato-prompt-e2e": "papers.plato:PlatoDirect",
    "causal-lm": "llm.causal:CausalLM",
    "endpoint": "llm.endpoint:Endpoint",
}
PARTS = {
    "tracker": {"linear": "nlu.tracker:LinearTracker", "blind": "nlu.blind:BlindTracker"},
    "network": {"onepass": "neural.onepass.network:OnePass"},
    "nlu": {"linear": "nlu.linear:LinearNLU"},
    "policy": {"linear": "policy.linear:LinearPolicy"},
    "ranker": {"linear": "ranking.items:LinearRanker"},
    "grounding": {"graph": "policy.grounding:GraphGrounding"},
    "generator": {"retrieval": "nlg.retrieval:Retrieval", "reranker": "nlg.reranker:Reranker"},
}
# Classes that were passed as objects. One from a notebook or a function cannot be imported by its name.
_PASSED: dict[str, type] = {}


class Preset(msgspec.Struct, forbid_unknown_fields=True):
    model: str
    description: str = ""
    settings: dict[str, Any] = {}

    @property
    def user_classes(self) -> list[str]:
        """Each `module:Class` that it names. Resolving it runs their code."""
        parts = [self.settings.get(kind) for kind in KINDS if self.model == "pipeline"]
        return [name for name in map(str, (self.model, *parts)) if ":" in name]


class Recipe(NamedTuple):
    """A model's class with its resolved settings. `name` is for the board, `model` finds the class again."""

    name: str
    model: str
    cls: type[Model]
    settings: Settings
    user_classes: list[str]

    def create(self, context: Context) -> Model:
        return self.cls(self.settings, context)


def presets() -> dict[str, Path]:
    """The presets that ship with the package."""
    return {path.stem: path for path in sorted(resource("presets").glob("*.toml"))}


def name_of(given: Any) -> Any:
    """A class as `module:Class`, and anything else as it is."""
    if not isinstance(given, type):
        return given
    _PASSED[name := f"{given.__module__}:{given.__name__}"] = given
    return name


def expand(name: str, settings: Mapping[str, Any] | None = None) -> Preset:
    """The model behind a name, with the settings of its presets and then these. Nothing is imported."""
    values = {key: name_of(value) for key, value in (settings or {}).items()}
    if name in MODELS or not (name in presets() or name.endswith(".toml")):
        return Preset(name, settings=values)
    preset = _read_preset(presets().get(name, Path(name)))
    return expand(preset.model, preset.settings | values)


def resolve(model: str | type[Model], settings: Mapping[str, Any] | None = None) -> Recipe:
    """Find a model, a preset, a preset's file or a class. Settings may be text, as `--set` gives."""
    preset = expand(name := name_of(model), settings)
    name = Path(name).stem if name.endswith(".toml") else name
    cls = _class(preset.model, "model", Model, MODELS, f"a preset's file, {', '.join(presets())}, ")
    if preset.model == "pipeline":
        chosen = {kind: str(preset.settings.get(kind, "none")) for kind in KINDS}
        parts = (
            _class(part, k, KINDS[k], PARTS[k], "none, ") for k, part in chosen.items() if part != "none"
        )
        cls = cls.of(*parts)
    # A part that is swapped out takes the values that a shipped preset gave it along.
    stale = (
        _shipped_settings(name_of(model)).keys() - cls.settings_type.__struct_fields__ - set(settings or ())
    )
    try:
        values = msgspec.convert(
            {k: v for k, v in preset.settings.items() if k not in stale}, cls.settings_type, strict=False
        )
    except msgspec.ValidationError as error:
        known = ", ".join(cls.settings_type.__struct_fields__) or "none"
        raise UsageError(f"bad setting for {name}: {error}. Its settings are: {known}") from error
    return Recipe(name, preset.model, cls, values, preset.user_classes)


def _shipped_settings(name: str) -> dict[str, Any]:
    return expand(_read_preset(Path(name)).model if name.endswith(".toml") else name).settings


def _read_preset(path: Path) -> Preset:
    try:
        preset = msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), Preset)
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot read the preset {path}: {error}") from error
    if preset.model not in (known := [*MODELS, *presets()]):
        raise UsageError(f"{path}: a preset's model is one of {', '.join(known)}, not {preset.model!r}")
    return preset


def _class(name: str, kind: str, base: type, registry: Mapping[str, str], others: str) -> Any:
    module, _, attribute = registry.get(name, name).partition(":")
    if name in registry:
        with needs_extra("models", f"the {kind} {name}"):
            return getattr(import_module(f"{__package__}.{module}"), attribute)
    if not (module and attribute):
        raise UsageError(
            f"unknown {kind} {name!r}; use one of: {', '.join(registry)}, {others}or module:Class"
        )
    if os.curdir not in sys.path:  # A console script does not search the folder that it is run in.
        sys.path.append(os.curdir)
    try:
        cls = _PASSED.get(name) or getattr(import_module(module), attribute)
    except (ImportError, AttributeError, TypeError) as error:
        raise UsageError(f"cannot load {name}: {error}") from error
    if not (isinstance(cls, type) and issubclass(cls, base)) or isabstract(cls):
        methods = ", ".join(getattr(base, "__abstractmethods__", ()))
        raise UsageError(f"{name} is not a subclass of mgcrs_data.models.{base.__name__} that has {methods}")
    return cls
