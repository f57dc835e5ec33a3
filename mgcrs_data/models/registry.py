"""Models by name, imported only when asked for."""

import os
import sys
import tomllib
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from mgcrs_data.errors import UsageError, needs_extra
from mgcrs_data.models.base import Context, Model, Settings
from mgcrs_data.resources import resource

DEFAULT_MODEL = "onepass"
MODELS = {
    "previous": "mgcrs_data.models.baselines.previous:Previous",
    "linear": "mgcrs_data.models.baselines.linear:Linear",
    "blind": "mgcrs_data.models.baselines.blind:Blind",
    "retrieval": "mgcrs_data.models.baselines.retrieval:Retrieval",
    "popular": "mgcrs_data.models.baselines.popular:Popular",
    "onepass": "mgcrs_data.models.onepass.model:OnePass",
    "seq2seq": "mgcrs_data.models.reference.seq2seq:Seq2Seq",
    "unimind-n": "mgcrs_data.models.reference.unimind:UniMind",
    "encoder": "mgcrs_data.models.reference.encoder:Encoder",
    "plato-prompt": "mgcrs_data.models.reference.plato:PlatoPrompt",
    "plato-prompt-e2e": "mgcrs_data.models.reference.plato:PlatoDirect",
    "causal-lm": "mgcrs_data.models.language.causal:CausalLM",
    "endpoint": "mgcrs_data.models.language.endpoint:Endpoint",
}


class _Preset(msgspec.Struct, forbid_unknown_fields=True):
    model: str
    description: str = ""
    settings: dict[str, Any] = {}


class Recipe(NamedTuple):
    """A model's class with its resolved settings. `name` is for the board, `model` finds the class again."""

    name: str
    model: str
    cls: type[Model]
    settings: Settings

    def create(self, context: Context) -> Model:
        return self.cls(self.settings, context)


def presets() -> dict[str, Path]:
    """The presets that ship with the package."""
    return {path.stem: path for path in sorted(resource("benchmarks", "presets").glob("*.toml"))}


def resolve(name: str, settings: Mapping[str, Any] | None = None) -> Recipe:
    """Find a model, a preset, a preset's file or `module:Class`. Settings may be text, as `--set` gives."""
    model, values = name, dict(settings or {})
    if name not in MODELS and (name in presets() or name.endswith(".toml")):
        path = presets().get(name, Path(name))
        preset = _read_preset(path)
        name, model, values = path.stem, preset.model, preset.settings | values
    cls = _model_class(model)
    try:
        return Recipe(name, model, cls, msgspec.convert(values, cls.settings_type, strict=False))
    except msgspec.ValidationError as error:
        known = ", ".join(cls.settings_type.__struct_fields__) or "none"
        raise UsageError(f"bad setting for {name}: {error}. Its settings are: {known}") from error


def _read_preset(path: Path) -> _Preset:
    """A preset's model may be a preset that ships, whose settings it then adds to."""
    try:
        preset = msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), _Preset)
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot read the preset {path}: {error}") from error
    if preset.model in MODELS:
        return preset
    if preset.model not in presets():  # A preset is data, so it cannot name code to import.
        known = ", ".join([*MODELS, *presets()])
        raise UsageError(f"{path}: a preset's model is one of {known}, not {preset.model!r}")
    parent = _read_preset(presets()[preset.model])
    return _Preset(parent.model, preset.description, parent.settings | preset.settings)


def _model_class(model: str) -> type[Model]:
    module, _, attribute = MODELS.get(model, model).partition(":")
    if not (module and attribute):
        known = ", ".join([*MODELS, *presets()])
        raise UsageError(f"unknown model {model!r}; use a preset's file, module:Class, or one of: {known}")
    if model in MODELS:
        with needs_extra("models", f"the model {model}"):
            cls = getattr(import_module(module), attribute)
    else:
        cls = _users_class(module, attribute)
    if not (isinstance(cls, type) and issubclass(cls, Model)) or cls.__abstractmethods__:
        raise UsageError(f"{model} is not a subclass of mgcrs_data.models.Model with a predict method")
    return cls


def _users_class(module: str, attribute: str) -> object:
    if os.curdir not in sys.path:  # A console script does not search the folder that it is run in.
        sys.path.append(os.curdir)
    try:
        return getattr(import_module(module), attribute)
    except (ImportError, AttributeError, TypeError) as error:
        raise UsageError(f"cannot load {module}:{attribute}: {error}") from error
