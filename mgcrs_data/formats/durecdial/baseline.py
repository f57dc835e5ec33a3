"""The goal lists in the files of the makers' baseline. They should have an entry a turn; many lack some."""

from collections.abc import Sequence
from itertools import groupby, pairwise

from mgcrs_data.formats.durecdial.labels import LABELS, Goal, find_goal, known_goal
from mgcrs_data.formats.durecdial.text import name

# A goal, the goal with its topic, and the topic.
Entry = tuple[str, str, str]
_Label = tuple[Goal, str | None]
_LABELS = LABELS["baseline"]


def align(entries: Sequence[Entry], markers: Sequence[int | None]) -> list[_Label]:
    """The goal and topic of each turn, or nothing if no reading of the entries covers exactly the turns."""
    labels = [(known_goal(goal), _topic(topic)) for goal, _, topic in entries]
    if len(labels) == len(markers):
        return labels
    steps = _steps(labels)
    starts = [turn for turn, marker in enumerate(markers) if marker]
    marked = [end - start for start, end in pairwise([*starts, len(markers)])]
    mended = [len(step) + (step[0][0].key in _LABELS["one_short"]) for step in steps]
    for lengths in (marked, mended):
        if len(lengths) == len(steps) and sum(lengths) == len(markers):
            spans = zip(steps, lengths, strict=True)
            return [step[min(turn, len(step) - 1)] for step, length in spans for turn in range(length)]
    return []


def _topic(text: str) -> str | None:
    """A goal's name stands for no topic, and `周迅 新闻` for the star."""
    return None if find_goal(text) else name(text).removesuffix(" 新闻") or None


def _steps(labels: Sequence[_Label]) -> list[list[_Label]]:
    steps: list[list[_Label]] = []
    for goal, run in groupby(labels, lambda label: label[0]):
        step = list(run)
        steps += [[label] for label in step] if goal.key in _LABELS["one_entry"] else [step]
    return steps
