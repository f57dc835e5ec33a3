"""A trained model as a folder."""

from pathlib import Path
from typing import Any

import msgspec

from mgcrs_data.corpus import Item
from mgcrs_data.errors import DataError, UsageError
from mgcrs_data.models.base import Context, Model
from mgcrs_data.models.registry import MODELS, Recipe, resolve
from mgcrs_data.output import StrPath
from mgcrs_data.tasks import History, ScoredTask

FORMAT_VERSION = 2
MODEL_FOLDER = "model"
_CARD, _GRAPH = "model.json", "graph.parquet"


class _Card(msgspec.Struct):
    format_version: int
    model: str
    settings: dict[str, Any]
    language: str
    tasks: tuple[ScoredTask, ...]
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


def load_model(run: StrPath, trusted: str | None = None) -> Model:
    """The model that a run trained. A `module:Class` model loads only if `trusted` names that class."""
    folder = Path(run) / MODEL_FOLDER
    if not (folder / _CARD).is_file():
        raise UsageError(f"{run} holds no trained model; `mgcrs bench run` saves one")
    try:
        card = msgspec.json.decode((folder / _CARD).read_bytes(), type=_Card)
        if card.format_version > FORMAT_VERSION:
            raise DataError(f"{run} was saved by a later release; upgrade mgcrs-data")
        if card.model not in (*MODELS, trusted):
            raise UsageError(
                f"loading {run} runs the code of {card.model}; allow it with --trust {card.model}"
            )
        graph = None
        if (folder / _GRAPH).exists():
            from mgcrs_data.graph import Graph

            graph = Graph.load(folder / _GRAPH)
        context = Context(card.language, card.tasks, card.seed, card.catalogue, graph, card.history)
        model = resolve(card.model, card.settings).create(context)
        model.restore(folder)
    except (msgspec.DecodeError, FileNotFoundError) as error:
        raise DataError(f"the model in {run} is damaged: {error}") from error
    return model
