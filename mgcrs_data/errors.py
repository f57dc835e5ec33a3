"""The errors that a user can cause. The command line shows them as a message and an exit status."""

from collections.abc import Iterator
from contextlib import contextmanager


class MgcrsError(Exception):
    """A failure whose message tells the user what to do."""

    exit_status = 1


class DataError(MgcrsError):
    """The data cannot be used as it is."""


class UsageError(MgcrsError):
    """The request is wrong, whatever the data holds."""

    exit_status = 2


class WeightsUnavailableError(MgcrsError):
    """Pretrained weights can be neither found nor downloaded."""


class MissingExtraError(UsageError):
    """The request needs packages that the core install leaves out."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import inside the block into advice on which extra to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{purpose} needs the '{extra}' extra ({error.name} is not installed). "
            f"Install mgcrs-data[{extra}]; in a checkout, run: pip install '.[{extra}]'"
        ) from error
