"""Fetching the public corpora into a cache."""

import logging
import os
import time
import tomllib
import urllib.error
import urllib.request
from collections.abc import Iterator
from functools import partial
from http import HTTPStatus
from http.client import HTTPException, IncompleteRead
from pathlib import Path

import msgspec

from mgcrs_data import __version__
from mgcrs_data.errors import DataError, MgcrsError, UsageError
from mgcrs_data.files import limits
from mgcrs_data.files.diagnosis import refuse_impostor
from mgcrs_data.output import StrPath, whole_file
from mgcrs_data.progress import track

logger = logging.getLogger(__name__)

RETRY_SECONDS = (1.0, 2.0, 4.0)
_TIMEOUT_SECONDS = 30
_BLOCK = 2**16
_PASSING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)


class Release(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A public corpus. One that is behind a drive link has no `files`, and says what to fetch `by_hand`."""

    format: str
    title: str
    licence: str
    files: dict[str, str] = {}
    by_hand: str | None = None
    note: str | None = None


RELEASES = msgspec.convert(
    tomllib.loads(Path(__file__).with_name("downloads.toml").read_text("utf-8")), dict[str, Release]
)


class _TransferError(Exception):
    """The network's fault, as opposed to the disk's."""


def release(name: str) -> Release:
    if name == "mixedfs":
        raise UsageError(
            "Mixed-FS has no public release that we know of; `mgcrs convert mixedfs` reads your own"
        )
    if name not in RELEASES:
        raise UsageError(f"{name!r} is not a corpus to download; those are {', '.join(RELEASES)}")
    return RELEASES[name]


def cache_folder(name: str) -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mgcrs-data" / name


def download(name: str, folder: StrPath | None = None, mirror: str | None = None) -> Path:
    """Fetch the files that `folder` lacks, and return it. A `mirror` has them under `mirror/name/`."""
    wanted, target = release(name), Path(folder) if folder else cache_folder(name)
    if mirror and not mirror.startswith(("http://", "https://")):
        raise UsageError(f"the mirror {mirror!r} is not an http or https address")
    for file, address in wanted.files.items():
        if (target / file).is_file():
            logger.info("%s is there already", target / file)
        else:
            _fetch(f"{mirror.rstrip('/')}/{name}/{file}" if mirror else address, target / file)
    return target


def _fetch(address: str, path: Path) -> None:
    logger.info("fetching %s", address)
    for pause in (*RETRY_SECONDS, None):
        try:
            with whole_file(path) as file:
                file.writelines(_blocks(address, path.name))
            return
        except _TransferError as error:
            cause = error.__cause__
            lasting = (
                isinstance(cause, urllib.error.HTTPError) and cause.code < 500 and cause.code not in _PASSING
            )
            if lasting or pause is None:
                raise MgcrsError(f"cannot fetch {address}: {error}. Fetch it by hand, as {path}") from error
            logger.warning("%s; trying again in %g s", error, pause)
            time.sleep(pause)


def _blocks(address: str, name: str) -> Iterator[bytes]:
    request = urllib.request.Request(address, headers={"User-Agent": f"mgcrs-data/{__version__}"})
    try:
        with urllib.request.urlopen(request, timeout=_TIMEOUT_SECONDS) as response:
            promised, size = response.length, 0
            blocks = iter(partial(response.read, _BLOCK), b"")
            for block in track(blocks, name, promised and -(-promised // _BLOCK)):
                if not size:
                    refuse_impostor(address, block)
                size += len(block)
                if max(size, promised or 0) > limits.UNPACKED_BYTES:
                    raise DataError(
                        f"{address} is over the limit of {limits.UNPACKED_BYTES // limits.MIB:,} MiB"
                    )
                yield block
            # A read of a given size ends quietly when the connection drops.
            if size < (promised or 1):
                raise IncompleteRead(b"")
    except IncompleteRead as error:
        raise _TransferError("the transfer was cut off") from error
    except (OSError, HTTPException) as error:
        raise _TransferError(str(error)) from error
