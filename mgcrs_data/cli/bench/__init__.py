"""`mgcrs bench`."""

import click

from mgcrs_data.cli.bench.ranking import board, compare
from mgcrs_data.cli.bench.running import run, suite
from mgcrs_data.cli.bench.scoring import examples, score, score_text


@click.group(commands=[run, suite, examples, score, score_text, compare, board])
def bench() -> None:
    """Train and score systems, and rank them on a board."""
