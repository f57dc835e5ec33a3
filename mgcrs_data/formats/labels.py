"""The tables of `labels.toml`."""

import tomllib
from pathlib import Path

LABELS = tomllib.loads(Path(__file__).with_name("labels.toml").read_text("utf-8"))
