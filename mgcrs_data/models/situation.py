"""Where a dialogue stands at an example, in the terms that several models use."""

from itertools import groupby

from mgcrs_data.tasks import Example, goals_of


def latest_text(example: Example) -> str:
    """The utterance to understand or to answer."""
    if example.utterance is not None:
        return example.utterance
    return example.history[-1].text if example.history else ""


def goal_runs(example: Example) -> list[tuple[str, int]]:
    """The goals so far, each with the number of turns that it lasted, latest first."""
    goals = ("+".join(goals_of(turn.acts)) for turn in reversed(example.history))
    return [(goal, len(list(turns))) for goal, turns in groupby(goals)] or [("", 0)]


def recent_topics(example: Example) -> list[str]:
    """The topics so far, latest first."""
    topics = (act.topic for turn in reversed(example.history) for act in turn.acts)
    return list(dict.fromkeys(filter(None, topics)))


def previous_topic(example: Example) -> str | None:
    return next((act.topic for act in example.previous_acts if act.topic), None)


def covered_attributes(example: Example, topic: str | None) -> set[str]:
    """The attributes of a topic that earlier turns were about."""
    acts = (act for turn in example.history for act in turn.acts if act.topic == topic)
    return {name for act in acts for name in act.attributes}
