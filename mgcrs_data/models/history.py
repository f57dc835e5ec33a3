"""Where a dialogue stands at an example, in the terms that several models use."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import groupby

from mgcrs_data.corpus.model import Act, ProfileEntry
from mgcrs_data.tasks import Example, goals_of

# The turns that a part looks back on, so that a late turn costs no more than an early one.
RECENT = 40
_REFUSED_KEY = re.compile("拒绝|没有接受|不喜欢|reject|dislike", re.IGNORECASE)


def refused(profile: Iterable[ProfileEntry]) -> list[str]:
    """What must not be offered."""
    return [entry.value for entry in profile if _REFUSED_KEY.search(entry.key)]


def latest_text(example: Example) -> str:
    """The utterance to understand or to answer."""
    if example.utterance is not None:
        return example.utterance
    return example.history[-1].text if example.history else ""


def goal_name(acts: tuple[Act, ...], given: Sequence[str] = ()) -> str:
    """A turn's goals as one name: those given, or else those of its acts."""
    return "+".join(given or goals_of(acts))


def goal_runs(example: Example) -> list[tuple[str, int]]:
    """The goals so far, each with the number of turns that it lasted, latest first."""
    goals = (goal_name(turn.acts) for turn in reversed(example.history[-RECENT:]))
    return [(goal, len(list(turns))) for goal, turns in groupby(goals)] or [("", 0)]


def recent_topics(example: Example) -> list[str]:
    """The topics so far, latest first."""
    topics = (act.topic for turn in reversed(example.history[-RECENT:]) for act in turn.acts)
    return list(dict.fromkeys(filter(None, topics)))


def previous_topic(example: Example) -> str | None:
    return next((act.topic for act in example.previous_acts if act.topic), None)


def covered_attributes(example: Example, topic: str | None) -> set[str]:
    """The attributes of a topic that earlier turns were about."""
    acts = (act for turn in example.history[-RECENT:] for act in turn.acts if act.topic == topic)
    return {name for act in acts for name in act.attributes}


def move(topic: str | None, previous: str | None) -> str:
    return "none" if not topic else "same" if topic == previous else "new"


def state_features(example: Example) -> list[str]:
    """The course of the goals so far, and what has been asked and covered."""
    runs = goal_runs(example)
    goal, length = runs[0]
    course = ">".join(name for name, _ in runs[:3])
    asked = [name for act in example.previous_acts for name in act.attributes]
    offers = sum(len(turn.items) for turn in example.history[-length:])
    since_offer = next(
        (age for age, turn in enumerate(reversed(example.history[-RECENT:])) if turn.items), None
    )
    topic = previous_topic(example)
    covered = covered_attributes(example, topic)
    return [
        f"turn {min(example.turn, 20)}",
        f"goal {goal}",
        f"goal {goal} for {min(length, 8)}",
        f"goal {goal} offers {offers} since {since_offer}",
        f"goal {goal} asked {sorted(asked)}",
        f"course {course}",
        f"course {course} for {min(length, 8)}",
        *(f"had {name}" for name, _ in runs[1:]),
        *(f"asked {name}" for name in asked),
        *(f"covered {name}" for name in sorted(covered)),
    ]


def shared_histories(
    examples: Sequence[Example],
    key: Callable[[Example], Hashable],
    fits: Callable[[Example, Example], bool] = lambda example, latest: True,
) -> Iterator[list[int]]:
    """Indices of examples that have one key, and whose histories start that of the first among them."""
    groups: dict[Hashable, list[list[int]]] = {}
    for index, one in sorted(enumerate(examples), key=lambda e: (-len(e[1].history), e[1].utterance is None)):
        alike = groups.setdefault(key(one), [])
        starts = (g for g in alike if examples[g[0]].history[: len(one.history)] == one.history)
        if (group := next((g for g in starts if fits(one, examples[g[0]])), None)) is None:
            alike.append(group := [])
        group.append(index)
    return (group for alike in groups.values() for group in alike)
