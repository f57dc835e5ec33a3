"""The board's words and headline metrics, from `labels.toml`."""

import tomllib
from importlib.resources import files

import msgspec


class _Task(msgspec.Struct):
    by_turn: list[str]
    description: str

    @property
    def headline(self) -> str:
        return self.by_turn[0]


class _Labels(msgspec.Struct):
    tasks: dict[str, _Task]
    slices: dict[str, str]
    ratings: dict[str, str]
    notes: dict[str, str]


LABELS = msgspec.convert(tomllib.loads((files(__package__) / "labels.toml").read_text("utf-8")), _Labels)
