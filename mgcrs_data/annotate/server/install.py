"""The pinned Label Studio, in an environment of its own under the user's cache folder."""

import logging
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from filelock import FileLock

from mgcrs_data.cache import cache_folder
from mgcrs_data.errors import MgcrsError
from mgcrs_data.resources import resource

VERSION = "1.23.2"
LAUNCHER = "start_label_studio.py"
DATABASE = "label_studio.sqlite3"
# Label Studio also reads bare names such as HOST and DEBUG, so it inherits only these.
_INHERITED = ("PATH", "HOME", "LANG", "LC_ALL", "TMPDIR", "SYSTEMROOT", "LD_LIBRARY_PATH")
_SAFE = {
    "COLLECT_ANALYTICS": "false",
    "CORS_ALLOW_ALL_ORIGINS": "false",
    "DISABLE_SIGNUP_WITHOUT_LINK": "true",
    "FEATURE_FLAGS_OFFLINE": "true",
    "FRONTEND_SENTRY_DSN": "",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
}
_log = logging.getLogger(__name__)


class Installation(NamedTuple):
    command: list[str]
    empty_database: Path
    """Migrated and without accounts. A copy of it spares each new server most of its first start."""


def environment(data: Path, **settings: str) -> dict[str, str]:
    """The variables of a server that keeps its data in `data`."""
    own = _SAFE | settings | {"BASE_DATA_DIR": str(data.resolve())}
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    return inherited | {f"LABEL_STUDIO_{name}": value for name, value in own.items()}


def install() -> Installation:
    """The installation, made first if need be. One that was interrupted is taken up again."""
    folder = cache_folder(f"label-studio-{VERSION}")
    python = folder / "bin" / "python"
    found = Installation([str(python), "-I", "-u", str(resource("annotation", LAUNCHER))], folder / DATABASE)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "install.lock"):
        if found.empty_database.exists() and python.exists():
            return found
        _log.info(f"installing Label Studio {VERSION} into {folder}: 1 GB and a few minutes, once")
        _run([sys.executable, "-m", "venv", folder])
        # The server imports a small part of what is installed, so compiling all of it would be wasted.
        pip = [str(python), "-I", "-m", "pip", "install", "--quiet", "--no-compile"]
        _run([*pip, "--no-deps", "--requirement", resource("annotation", "label-studio.txt")])
        with TemporaryDirectory(dir=folder) as data:
            # Every command migrates the database first.
            _run([*found.command, "version"], environment(Path(data)))
            Path(data, DATABASE).move(found.empty_database)
    return found


def _run(command: Sequence[str | Path], variables: Mapping[str, str] | None = None) -> None:
    done = subprocess.run(command, env=variables, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        last = "\n".join((done.stdout + done.stderr).splitlines()[-10:])
        raise MgcrsError(f"cannot install Label Studio {VERSION}; the last lines of its output:\n{last}")
