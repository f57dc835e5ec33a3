"""The types of output that tasks ask for, each with its gold and its metrics."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec import Struct

from mgcrs_data.corpus import Act, Turn
from mgcrs_data.metrics import Protocol, Tally, labels, ranking, text
from mgcrs_data.metrics.tally import mean
from mgcrs_data.tasks.example import goals_of, topics_of
from mgcrs_data.tasks.moves import SimulatedExchange


class TopicChoice(Struct, frozen=True, forbid_unknown_fields=True):
    """The topics that a model would take up, and its candidates, best first."""

    chosen: tuple[str, ...]
    ranked: tuple[str, ...]


# None is the answer of a model whose text could not be parsed. It counts as wrong.
Output = Act | str | tuple[str, ...] | TopicChoice | SimulatedExchange | None


@dataclass(frozen=True, eq=False)
class OutputType:
    shape: object  # The Python type, against which predictions are checked.
    label: str  # The field that a turn needs in order to have a gold output.
    gold: Callable[[Turn], Output]
    metrics: Callable[[Sequence[Any], Sequence[Turn], Protocol], Tally]  # Of the outputs and the gold turns.
    # The fields of an example through which a model's own output reaches the tasks downstream.
    as_given: Callable[[Any], dict[str, Any]] = lambda _: {}
    truncated: Callable[[Any], Output] = lambda output: output  # To what any metric looks at.


def _act_metrics(outputs: Sequence[Act | None], turns: Sequence[Turn], protocol: Protocol) -> Tally:
    golds = [turn.acts[0] for turn in turns]
    right = [act is not None and act.type == gold.type for act, gold in zip(outputs, golds, strict=True)]
    topics = [None if act is None else topics_of((act,)) for act in outputs]
    attributes = [None if act is None else act.attributes for act in outputs]
    return (
        {"type_acc": mean(right)}
        | labels.main_topics(topics, [topics_of((gold,)) for gold in golds], protocol)
        | labels.attributes(attributes, [gold.attributes for gold in golds])
    )


def _topic_metrics(outputs: Sequence[TopicChoice | None], turns: Sequence[Turn], protocol: Protocol) -> Tally:
    chosen = [output.chosen if output else None for output in outputs]
    ranked = [output.ranked if output else () for output in outputs]
    return labels.topics(chosen, ranked, [topics_of(turn.acts) for turn in turns], protocol)


def _reply_metrics(outputs: Sequence[str | None], turns: Sequence[Turn], protocol: Protocol) -> Tally:
    replies = [output or "" for output in outputs]
    facts = [[triple.object for triple in turn.knowledge] for turn in turns]
    overlap = text.replies(replies, [turn.text for turn in turns], protocol)
    return overlap | text.knowledge(replies, facts, protocol)


def _item_ids(turn: Turn) -> tuple[str, ...]:
    return tuple(item.id for item in turn.items)


ACT = OutputType(
    Act, "acts", lambda turn: turn.acts[0], _act_metrics, lambda act: {"acts": (act,) if act else ()}
)
GOALS = OutputType(
    tuple[str, ...],
    "acts",
    lambda turn: goals_of(turn.acts),
    lambda outputs, turns, protocol: labels.goals(outputs, [goals_of(t.acts) for t in turns], protocol),
    lambda goals: {"goals": tuple(goals or ())},
)
TOPICS = OutputType(
    TopicChoice,
    "acts",
    lambda turn: TopicChoice(topics_of(turn.acts), topics_of(turn.acts)),
    _topic_metrics,
    lambda choice: {"topics": choice.chosen if choice else ()},
    lambda choice: TopicChoice(choice.chosen, choice.ranked[: ranking.DEPTH]),
)
RANKING = OutputType(
    tuple[str, ...],
    "items",
    _item_ids,
    lambda outputs, turns, _: ranking.items([ids or () for ids in outputs], list(map(_item_ids, turns))),
    truncated=lambda ids: ids[: ranking.DEPTH],
)
REPLY = OutputType(str, "text", lambda turn: turn.text, _reply_metrics)
# No turn of a corpus is its gold, and its metrics are the judge's, who has the graph.
EXCHANGE = OutputType(SimulatedExchange, "text", lambda turn: None, lambda *_: {})
