"""`mgcrs annotate`."""

import click

from mgcrs_data.cli.annotate.pushing import push, reassign
from mgcrs_data.cli.annotate.results import agreement, merge, pull, status
from mgcrs_data.cli.annotate.servers import serve, stop


@click.group(commands=[serve, push, status, reassign, pull, agreement, merge, stop])
def annotate() -> None:
    """Label, rate and review in Label Studio."""
