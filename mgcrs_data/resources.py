"""The data folders that ship in the wheel."""

from importlib.resources import files
from pathlib import Path
from typing import Literal


def resource(
    folder: Literal["schemas", "kg", "annotation", "presets", "suites", "published"], name: str = ""
) -> Path:
    """The path of a file of one of the repository's data folders, wherever the package is installed."""
    return Path(str(files(f"mgcrs_data._{folder}"))) / name
