"""Where work is kept that later runs can use again."""

import os
from pathlib import Path


def cache_folder(name: str) -> Path:
    """A folder under $MGCRS_CACHE, or else under the user's cache. Deleting it costs only time."""
    users = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("MGCRS_CACHE") or users / "mgcrs-data") / name
