"""A trained model as a folder."""

from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import msgspec

from mgcrs_data.corpus import Item
from mgcrs_data.errors import DataError, UsageError
from mgcrs_data.graph import Graph
from mgcrs_data.models.base import Context, Model
from mgcrs_data.models.migration import current_settings, learned_in_format_1, migrated
from mgcrs_data.models.registry import Recipe, expand, name_of, resolve
from mgcrs_data.output import StrPath
from mgcrs_data.tasks import History, TaskName
from mgcrs_data.versions import decode_stored

FORMAT_VERSION = 3
MODEL_FOLDER = "model"
_CARD, _GRAPH = "model.json", "graph.parquet"


class _Card(msgspec.Struct):
    format_version: int
    model: str
    settings: dict[str, Any]
    language: str
    tasks: tuple[TaskName, ...]
    seed: int
    catalogue: tuple[Item, ...]
    history: History = "gold"  # Format 1 knew no other.


def save_model(model: Model, recipe: Recipe, run: Path) -> None:
    """Put everything that `load_model` needs into a run's folder, the graph included."""
    folder, context = run / MODEL_FOLDER, model.context
    folder.mkdir()
    settings = msgspec.to_builtins(model.settings)
    card = _Card(
        FORMAT_VERSION,
        recipe.model,
        settings,
        context.language,
        context.tasks,
        context.seed,
        context.catalogue,
        context.history,
    )
    (folder / _CARD).write_bytes(msgspec.json.encode(card))
    if context.graph is not None:
        context.graph.save(folder / _GRAPH)
    model.save(folder)


def load_model(run: StrPath, trusted: str | type | Iterable[str | type] | None = None) -> Model:
    """The model of a run, or of its `model/`. A class of your own, or a server's URL, must be `trusted`."""
    folder = Path(run) if (Path(run) / _CARD).is_file() else Path(run) / MODEL_FOLDER
    if not (folder / _CARD).is_file():
        raise UsageError(f"{run} holds no trained model; `mgcrs bench run` saves one")
    card = decode_stored((folder / _CARD).read_bytes(), _Card, FORMAT_VERSION, f"the model in {run}")
    if isinstance(trusted, str | type):
        trusted = name_of(trusted).split(",")
    classes = expand(card.model, card.settings).user_classes
    allowed = set(map(name_of, trusted or ()))
    if not allowed.issuperset(classes):
        names = ",".join(classes)
        raise UsageError(f"loading {run} runs the code of {names}; allow it with --trust {names}")
    graph = Graph.load(folder / _GRAPH) if (folder / _GRAPH).exists() else None
    version, is_old = card.format_version, card.format_version < FORMAT_VERSION
    tasks = learned_in_format_1(card.model, card.tasks) if version == 1 else card.tasks
    context = Context(card.language, tasks, card.seed, card.catalogue, graph, card.history)
    model = resolve(
        card.model, current_settings(card.model, card.settings) if is_old else card.settings
    ).create(context)
    if (address := model.address_to_trust) and address not in allowed:
        raise UsageError(
            f"{run} sends each turn, and any key, to {address!r}; allow it with --trust and that URL"
        )
    try:
        generator = getattr(model.settings, "generator", None)
        with migrated(folder, version, card.model, generator) if is_old else nullcontext(folder) as current:
            model.restore(current)
    except (msgspec.DecodeError, FileNotFoundError) as error:
        raise DataError(f"the model in {run} is damaged: {error}") from error
    return model
