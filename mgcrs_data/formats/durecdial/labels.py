"""DuRecDial's goals, read from `labels.toml`."""

import tomllib
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from mgcrs_data.corpus.model import DialogueType
from mgcrs_data.errors import DataError
from mgcrs_data.formats.registry import FORMATS

LABELS = tomllib.loads(Path(__file__).with_name("labels.toml").read_text(encoding="utf-8"))
GREETING, GOODBYE = "寒暄", "再见"
WEATHER = {"zh": "天气", "en": "Weather"}


class Goal(NamedTuple):
    """`name` is in the corpus's language; `key` is the Chinese name, under which the tables list the goal."""

    name: str
    key: str
    type: DialogueType
    language: str

    @property
    def has_items(self) -> bool:
        return self.type == "recommendation" and self.name not in FORMATS["durecdial"].itemless_goals


def _spelling(name: str) -> str:
    return "".join(name.split()).casefold().replace("’", "'").replace("用户", "user")


_GOALS = {
    _spelling(name): Goal(name, names[0], type_, language)
    for type_, goals in LABELS["goals"].items()
    for names in goals
    for name, language in zip(names, ("zh", "en"), strict=True)
}
_GOALS |= {_spelling(other): _GOALS[_spelling(name)] for other, name in LABELS["synonyms"].items()}


@lru_cache(maxsize=4096)
def find_goal(name: str) -> Goal | None:
    return _GOALS.get(_spelling(name))


def known_goal(name: str) -> Goal:
    if goal := find_goal(name):
        return goal
    raise DataError(f"{name.strip()[:40]!r} is not a goal of DuRecDial")
