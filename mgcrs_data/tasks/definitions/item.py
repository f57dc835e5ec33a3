"""Item recommendation: a ranking of the catalogue, given the turn's goals and its other topics."""

from mgcrs_data.corpus import Turn
from mgcrs_data.corpus.identity import bare
from mgcrs_data.tasks.example import topics_of
from mgcrs_data.tasks.outputs import GOALS, RANKING
from mgcrs_data.tasks.shortcuts import with_new_items
from mgcrs_data.tasks.task import Task


def _other_topics(turn: Turn) -> tuple[str, ...]:
    names = {bare(name) for item in turn.items for name in (item.id, item.name, item.title)}
    return tuple(topic for topic in topics_of(turn.acts) if bare(topic) not in names)


ITEM = Task(
    "item",
    "bot",
    RANKING,
    {"goals": GOALS.gold, "topics": _other_topics},
    upstream=("goal", "topic"),
    answer=with_new_items,
    condition="that the dialogue has not named before",
)
