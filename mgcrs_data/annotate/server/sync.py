"""Talking to the servers. The modules that do so are loaded here, since they need the `annotate` extra."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from mgcrs_data.annotate.ledger.recorder import Recorder
from mgcrs_data.annotate.ledger.store import Ledger
from mgcrs_data.annotate.ledger_schema import Round
from mgcrs_data.annotate.server.team import Team
from mgcrs_data.errors import MgcrsError, needs_extra
from mgcrs_data.output import StrPath

_PURPOSE = "working with Label Studio"
_log = logging.getLogger(__name__)


class Sent(NamedTuple):
    """One person's share of a round: its size, and how many of its tasks the server lacked."""

    round: str
    annotator: str
    tasks: int
    new: int
    url: str


def serve(
    folder: StrPath,
    annotators: Sequence[str] = (),
    *,
    shared: bool = False,
    url: str | None = None,
    port: int | None = None,
) -> Team:
    """Start whichever of the folder's servers are not running, and enrol the annotators who are new.

    Each has a server of their own, unless they share one or `url` names one that the lab has.
    """
    with needs_extra("annotate", _PURPOSE):
        from mgcrs_data.annotate.server import serving
    return serving.serve(folder, annotators, shared, url, port)


def stop(folder: StrPath) -> int:
    """End the servers that `serve` started for this folder, and count them. Their data stays."""
    with needs_extra("annotate", _PURPOSE):
        from mgcrs_data.annotate.server import serving
    return serving.stop(folder)


def send(ledger: Ledger, rounds: Sequence[Round]) -> list[Sent]:
    with needs_extra("annotate", _PURPOSE):
        from mgcrs_data.annotate.server import transfer
    return [Sent(*share) for share in transfer.send(ledger, rounds)]


def fetch(ledger: Ledger) -> Recorder:
    """Append what is new on the servers to the ledger."""
    with needs_extra("annotate", _PURPOSE):
        from mgcrs_data.annotate.server import transfer
    return transfer.fetch(ledger)


def fetch_if_up(ledger: Ledger, consequence: str) -> bool:
    """Fetch, and say whether every server answered. If one did not, warn of the `consequence`."""
    try:
        fetch(ledger)
    except MgcrsError as error:
        _log.warning(f"{error}\n{consequence}")
        return False
    return True
