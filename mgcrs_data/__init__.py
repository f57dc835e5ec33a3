"""Corpora, knowledge graphs and leaderboards for mixed-type, multi-goal dialogue."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from os import PathLike

    from mgcrs_data.corpus import Corpus

__version__ = "0.3.0"
__all__ = ["__version__", "load"]


def load(path: str | PathLike[str]) -> Corpus:
    """Open a corpus file, or one split of it as in `corpus.parquet@test`."""
    # Imported here so that `mgcrs --help` does not pay for Arrow.
    from mgcrs_data.corpus import Corpus

    return Corpus.load(path)
