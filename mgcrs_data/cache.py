"""Where downloads and reusable work are kept."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder(name: str) -> Path:
    """A folder under $MGCRS_CACHE, or else under the user's cache. Deleting it costs only time."""
    return Path(os.environ.get("MGCRS_CACHE") or user_cache_path("mgcrs-data")) / name
