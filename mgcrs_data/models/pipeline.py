"""Prediction in which a model's own goals and topics stand in for the gold ones."""

from collections.abc import Sequence

from msgspec.structs import replace

from mgcrs_data.models.base import Model
from mgcrs_data.tasks import Example, Output, TopicChoice


def predict_pipeline(model: Model, examples: Sequence[Example]) -> list[Output]:
    """As `model.predict`, but `topic` and `item` see nothing of their own turn."""
    posed = list(examples)
    planned = [index for index, example in enumerate(posed) if example.task in ("topic", "item")]
    goals = model.predict([replace(posed[index], task="goal", goals=(), topics=()) for index in planned])
    for index, output in zip(planned, goals, strict=True):
        posed[index] = replace(posed[index], goals=tuple(output) if isinstance(output, tuple | list) else ())
    items = [index for index in planned if posed[index].task == "item"]
    topics = model.predict([replace(posed[index], task="topic", topics=()) for index in items])
    for index, output in zip(items, topics, strict=True):
        posed[index] = replace(posed[index], topics=output.chosen if isinstance(output, TopicChoice) else ())
    return model.predict(posed)
