"""`mgcrs validate`."""

import click

from mgcrs_data.cli import options
from mgcrs_data.cli.console import finish_with_report


@click.command()
@click.argument("path", metavar="CORPUS")
@options.as_json
def validate(path: str, as_json: bool) -> None:
    """Check a corpus's schema and sense."""
    from mgcrs_data import corpus

    finish_with_report(corpus.validate(corpus.Corpus.load(path)), as_json)
