"""The parts of a test set that are scored on their own as well."""

from collections.abc import Callable
from functools import lru_cache

from mgcrs_data.corpus import ProfileEntry
from mgcrs_data.corpus.identity import bare
from mgcrs_data.tasks import Sample, get_task, goals_of, topics_of
from mgcrs_data.tasks.moves import SimulatedExchange
from mgcrs_data.tasks.outputs import RANKING

_UNLABELLED = "unlabelled"


def _type(sample: Sample) -> str:
    return sample.answer.acts[0].type if sample.answer.acts else _UNLABELLED


def _goal(sample: Sample) -> str:
    return sample.answer.acts[0].goal_or_type if sample.answer.acts else _UNLABELLED


def _in_profile(sample: Sample) -> str:
    """Whether the profile so far names the turn's item or, except in the task `item`, its topic."""
    names = [name for item in sample.answer.items for name in (item.id, item.name)]
    if get_task(sample.example.task).output is not RANKING:
        names += topics_of(sample.answer.acts)
    return "yes" if names and not _values(sample.labelled.profile).isdisjoint(map(bare, names)) else "no"


@lru_cache(4)  # Samples come by dialogue, and most turns leave the profile as it is.
def _values(profile: tuple[ProfileEntry, ...]) -> frozenset[str]:
    return frozenset(bare(entry.value) for entry in profile) - {""}


def _goal_change(sample: Sample) -> str:
    before, now = sample.labelled.previous_acts, sample.answer.acts
    if not now:
        return _UNLABELLED
    if not before:
        return "opens"
    return "continues" if set(goals_of(before)) == set(goals_of(now)) else "changes"


SLICES: dict[str, Callable[[Sample], str]] = {
    "goal_change": _goal_change,
    "in_profile": _in_profile,
    "type": _type,
    "goal": _goal,
}
EXCHANGE_SLICES: dict[str, Callable[[SimulatedExchange], str]] = {
    "question": lambda exchange: exchange.move.kind,
    "wording": lambda exchange: exchange.wording,
}
