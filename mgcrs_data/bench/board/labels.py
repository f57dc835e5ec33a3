"""The board's words and headline metrics, from `labels.toml`."""

import tomllib
from importlib.resources import files

import msgspec


class _Task(msgspec.Struct):
    headline: str
    quality: list[str]
    description: str


class _Labels(msgspec.Struct):
    tasks: dict[str, _Task]
    slices: dict[str, str]
    ratings: dict[str, str]


LABELS = msgspec.convert(tomllib.loads((files(__package__) / "labels.toml").read_text("utf-8")), _Labels)
