"""An experiment as data: models × settings × seeds."""

import tomllib
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from mgcrs_data.bench.selection import named_tasks
from mgcrs_data.errors import DataError, UsageError
from mgcrs_data.files import InputFile, read_text
from mgcrs_data.models.registry import expand
from mgcrs_data.output import StrPath
from mgcrs_data.resources import resource
from mgcrs_data.tasks import DEFAULT_TASKS, SCORED_TASKS, History, TaskName

_Count = Annotated[int, Meta(ge=0, le=2**32 - 1)]
# A suite is data, so it cannot name code to import, as module:Class would.
_Models = Annotated[tuple[Annotated[str, Meta(pattern=r"^[^:]+$")], ...], Meta(min_length=1)]

# A single value stands for a list of one.
LISTS = ("seeds", "include", "models", "pretrain", "shots")


class Setting(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The options of `mgcrs bench run` that some runs share. Paths start at the data folder.

    Each number of `shots` makes its own runs; with none, they train on all of `train`. Each model does
    those of the `tasks` that it can.
    """

    name: Annotated[str, Meta(pattern=r"^\w[\w.-]*$")]
    models: _Models
    tasks: Annotated[tuple[TaskName, ...], Meta(min_length=1)] = DEFAULT_TASKS
    test: str
    train: str | None = None
    dev: str | None = None
    pretrain: tuple[str, ...] = ()
    kg: str | None = None
    shots: tuple[_Count, ...] = ()
    pipeline: bool = False
    background: bool = False
    history: History = "gold"
    protocol: str = "standard"


class Suite(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """An experiment: every model of every setting, once per seed.

    `include` names suites that ship with the package, whose settings come first.
    """

    format_version: Annotated[int, Meta(ge=1, le=1)] = 1
    description: str = ""
    seeds: Annotated[tuple[_Count, ...], Meta(min_length=1)] = (0,)
    include: tuple[str, ...] = ()
    settings: tuple[Setting, ...] = ()

    def __post_init__(self) -> None:
        if not (self.settings or self.include):
            raise ValueError("it has no settings")
        if len({setting.name for setting in self.settings}) < len(self.settings):
            raise ValueError("two settings have one name")


def suites() -> dict[str, Path]:
    """The suites that ship with the package."""
    return {path.stem: path for path in sorted(resource("suites").glob("*.toml"))}


def _spelled_out(table: dict[str, Any]) -> dict[str, Any]:
    """With a list wherever a person wrote one value, `a,b` or `all`, as on the command line."""
    for key, value in table.items():
        if key == "settings" and isinstance(value, list):
            table[key] = [_spelled_out(one) if isinstance(one, dict) else one for one in value]
        elif key == "tasks" and (isinstance(value, str) or value == ["all"]):
            table[key] = named_tasks(value) or SCORED_TASKS
        elif key in LISTS and not isinstance(value, list):
            table[key] = [value]
    return table


def load_suite(name: StrPath) -> Suite:
    """A suite from its file, or by its name. The presets' files that it names are found beside it."""
    path = Path(name) if Path(name).is_file() else suites().get(str(name))
    if path is None:
        raise UsageError(f"{name} is neither a file nor one of the suites: {', '.join(suites())}")
    try:
        suite = msgspec.convert(_spelled_out(tomllib.loads(read_text(InputFile.at(path)))), Suite)
        if unknown := [other for other in suite.include if other not in suites()]:
            raise ValueError(f"it includes {unknown[0]}, and the suites are: {', '.join(suites())}")
        included = [setting for other in suite.include for setting in load_suite(suites()[other]).settings]
        suite = msgspec.convert(
            msgspec.to_builtins(suite) | {"settings": [*included, *suite.settings]}, Suite
        )
    except (ValueError, RecursionError, UsageError) as error:
        raise DataError(f"{path} is not a suite: {error}") from error

    def located(setting: Setting) -> Setting:
        models = tuple(
            str(path.parent / model) if model.endswith(".toml") else model for model in setting.models
        )
        if code := [name for m in models if Path(m).is_file() for name in expand(m).user_classes]:
            raise DataError(f"{path} is data, and its preset names the class {code[0]}; give it to --models")
        return msgspec.structs.replace(setting, models=models)

    return msgspec.structs.replace(suite, settings=tuple(map(located, suite.settings)))
