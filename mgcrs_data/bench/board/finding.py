"""The folders of runs at some paths, at any depth."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from mgcrs_data.bench.folder import PREDICTIONS, RESULT, TEST
from mgcrs_data.errors import UsageError
from mgcrs_data.output import StrPath

_log = logging.getLogger(__name__)


def find_runs(paths: Iterable[StrPath]) -> dict[Path, str]:
    """Each run's folder, once, with the shortest end of its path that no other run has."""
    named = [Path(path) for path in paths]
    folders: dict[Path, Path] = {}
    for path in named:
        if not path.exists():
            raise UsageError(f"{path}: no such folder")
        if not (found := list(_run_folders(path.parent if path.name == RESULT else path))):
            # Not an error, since `runs/*` also names the board that was written there.
            _log.warning(f"{path} is not a run, and is left out")
        folders |= {folder.resolve(): folder for folder in found}
    if not folders:
        raise UsageError(
            f"no run at {', '.join(map(str, named)) or 'all'}; a run is a folder with a {RESULT}"
        )
    uses = Counter(ending for folder in folders for ending in _endings(folder))
    names = {folders[one]: next(end for end in _endings(one) if uses[end] == 1) for one in folders}
    return dict(sorted(names.items()))


def _run_folders(path: Path) -> Iterator[Path]:
    """Also those that have lost their result, so that they are named as left out."""
    seen = set()
    for name, below, files in (
        os.walk(path, onerror=_warn_of_folder, followlinks=True) if path.is_dir() else ()
    ):
        seen.add((folder := Path(name)).resolve())
        # A hidden folder is what a killed run left behind.
        below[:] = [one for one in below if not one.startswith(".") and (folder / one).resolve() not in seen]
        if RESULT in files or {PREDICTIONS, TEST} <= set(files):
            yield folder


def _warn_of_folder(error: OSError) -> None:
    _log.warning(f"{error.filename} is left out: {error.strerror}")


def _endings(folder: Path) -> Iterator[str]:
    for start in reversed(range(len(folder.parts))):
        yield Path(*folder.parts[start:]).as_posix().encode(errors="backslashreplace").decode()
