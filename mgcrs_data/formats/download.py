"""Fetching the public corpora into a cache."""

import logging
import tomllib
from http import HTTPStatus
from pathlib import Path

import msgspec
import pooch
import requests

from mgcrs_data.cache import cache_folder
from mgcrs_data.errors import DataError, MgcrsError, UsageError
from mgcrs_data.files import limits
from mgcrs_data.files.diagnosis import refuse_impostor
from mgcrs_data.output import StrPath
from mgcrs_data.progress import track

logger = logging.getLogger(__name__)

_RETRIES, _TIMEOUT_SECONDS = 3, 30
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


def release(name: str) -> Release:
    if name == "mixedfs":
        raise UsageError(
            "Mixed-FS has no public release that we know of; `mgcrs convert mixedfs` reads your own"
        )
    if name not in RELEASES:
        raise UsageError(f"{name!r} is not a corpus to download; those are {', '.join(RELEASES)}")
    return RELEASES[name]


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
    registry, urls = {path.name: None}, {path.name: address}
    try:
        folder = pooch.create(path.parent, "", registry=registry, urls=urls, retry_if_failed=_RETRIES)
        folder.fetch(path.name, downloader=_transfer)
    except OSError as error:
        raise MgcrsError(f"cannot fetch {address}: {error}. Fetch it by hand, as {path}") from error


def _transfer(address: str, target: str, _: object) -> None:
    """Pooch's own downloader would take a login page, or any size. An error of `requests` is retried."""
    Path(target).unlink()  # Only its owner could read it.
    with (
        requests.get(address, stream=True, timeout=_TIMEOUT_SECONDS) as response,
        Path(target).open("wb") as file,
    ):
        if 400 <= response.status_code < 500 and response.status_code not in _PASSING:
            raise OSError(f"{response.status_code} {response.reason}")
        response.raise_for_status()
        promised = int(response.headers.get("Content-Length", 0))
        for block in track(response.iter_content(_BLOCK), "fetching", -(-promised // _BLOCK) or None):
            if not file.tell():
                refuse_impostor(address, block)
            if max(file.tell(), promised) > limits.UNPACKED_BYTES:
                raise DataError(f"{address} is over the limit of {limits.UNPACKED_BYTES // limits.MIB:,} MiB")
            file.write(block)
        if not file.tell():
            raise requests.ConnectionError("the answer is empty")
