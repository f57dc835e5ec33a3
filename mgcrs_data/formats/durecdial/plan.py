"""The goal string of release 1.0, and the goal and topic of each turn that follow from it."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from mgcrs_data.corpus.identity import bare
from mgcrs_data.formats.durecdial.labels import GOODBYE, LABELS, Goal, known_goal
from mgcrs_data.formats.durecdial.text import written

_ARROW = re.compile(r"-->(?=\s*(?:\[\s*\d|\d+\s*\]))")
_HEAD = re.compile(r"[\s\[\]\d]*([^(（]*)")
_ENTITY = re.compile("『([^『』]*)』")
_NOT_AN_ENTITY = re.compile("^参考知识$|其他原因$|^国家地区、")
_FAREWELL = re.compile("再见|拜|[再回]聊|不聊|下次|回头|改天|晚安")
_VERSION = re.compile(r"\s*[(（].*")


class Step(NamedTuple):
    """A goal of the plan, and the entities that it takes up in turn."""

    goal: Goal
    topics: tuple[str, ...]


def split_plan(plan: str) -> list[str]:
    return _ARROW.split(plan)


@lru_cache(maxsize=4096)
def parse_step(text: str) -> Step:
    """`[3] 电影 推荐 ( … 『 星愿 』 … )` as a step."""
    goal = known_goal(head[1] if (head := _HEAD.match(text)) else text)
    quoted = (written(entity, "zh") for entity in _ENTITY.findall(text))
    entities = tuple(dict.fromkeys(e for e in quoted if e and not _NOT_AN_ENTITY.search(e)))
    match LABELS["topics"].get(goal.key):
        case "first":
            return Step(goal, entities[:1])
        case "last":
            return Step(goal, entities[-1:])
        case "offered":
            # What follows "the user changes the subject" is the user's wish, not an offer.
            wished = _ENTITY.findall(written(text, "zh").partition("切换话题")[2])
            return Step(goal, tuple(entity for entity in entities if entity not in wished))
        case _:
            return Step(goal, ())


@lru_cache(maxsize=16384)
def title(entity: str) -> str:
    """The part of a name that people say, to look for in `bare` text."""
    return bare(_VERSION.sub("", entity)) or bare(entity)


def follow(
    steps: Sequence[Step], markers: Sequence[int | None], texts: Sequence[str]
) -> Iterator[tuple[Goal, str | None]]:
    """The goal and topic of each turn, from that turn and the earlier ones alone."""
    current = offer = 0
    for turn, (marker, text) in enumerate(zip(markers, texts, strict=True)):
        if marker is not None:
            marked = min(marker, len(steps)) - 1
            following = _marked_step(steps, current, marked, text) if turn else marked
            current, offer = following, offer if following == current else 0
        goal, topics = steps[current]
        if marker is None and offer + 1 < len(topics) and _brings_up(topics[offer + 1], topics[offer], text):
            offer += 1
        yield goal, topics[offer] if topics else None


def _marked_step(steps: Sequence[Step], current: int, marked: int, text: str) -> int:
    """A repeated marker is mostly a slip for the next one, but ends the dialogue only with a farewell."""
    if marked > current:
        return marked
    following = min(current + 1, len(steps) - 1)
    return current if steps[following].goal.key == GOODBYE and not _FAREWELL.search(text) else following


def _brings_up(entity: str, previous: str, text: str) -> bool:
    new, old = title(entity), title(previous)
    return new in (bare(text).replace(old, "") if new in old else bare(text))
