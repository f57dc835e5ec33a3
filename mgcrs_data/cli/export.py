"""`mgcrs export`."""

from pathlib import Path

import click

from mgcrs_data.cli import options
from mgcrs_data.cli.console import say


@click.command()
@click.argument("path", metavar="CORPUS")
@click.option(
    "--format",
    "format_",
    required=True,
    metavar="FORMAT",
    help="jsonl, csv, xlsx, transcript, messages, convlab or unimind.",
)
@options.output("PATH", "The file to write; for convlab and unimind, a new folder.")
def export(path: str, format_: str, output: Path) -> None:
    """Write a corpus in another format."""
    from mgcrs_data import formats
    from mgcrs_data.corpus import Corpus

    corpus = Corpus.load(path)
    formats.export(corpus, format_.lower(), output)
    say(f"{output}: {len(corpus):,} dialogues")
