"""The code and the hardware that made a result."""

import json
import subprocess
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

import mgcrs_data
from mgcrs_data.bench.result import Environment
from mgcrs_data.models import Hardware, processes


def environment(hardware: Hardware) -> Environment:
    return Environment(mgcrs_data.__version__, _commit(), *hardware, processes.count())


@cache
def _commit() -> str | None:
    """Of the checkout that the package runs from, or else the one that pip installed it from."""

    def git(*arguments: str) -> str:
        folder = Path(mgcrs_data.__file__).parent
        return subprocess.check_output(["git", *arguments], cwd=folder, text=True, stderr=subprocess.DEVNULL)

    with suppress(OSError, subprocess.CalledProcessError):
        # An environment may lie inside someone else's repository, which does not track the package.
        git("ls-files", "--error-unmatch", "__init__.py")
        return git("describe", "--always", "--dirty", "--abbrev=40", "--exclude=*").strip()
    with suppress(metadata.PackageNotFoundError):
        origin = json.loads(metadata.distribution("mgcrs-data").read_text("direct_url.json") or "{}")
        return origin.get("vcs_info", {}).get("commit_id") or None
    return None
