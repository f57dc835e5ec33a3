"""`mgcrs split`."""

from pathlib import Path

import click

from mgcrs_data.cli import options
from mgcrs_data.cli.console import say


@click.command()
@click.argument("path", metavar="CORPUS")
@click.option("--ratio", required=True, metavar="TRAIN/DEV/TEST", help="Shares, such as 30/10/60.")
@options.seed
@options.output("CORPUS", "The file to write; it may be the input.")
def split(path: str, ratio: str, seed: int, output: Path) -> None:
    """Divide a corpus into train, dev and test."""
    from mgcrs_data import corpus
    from mgcrs_data.output import CORPUS, check_output

    # Writing a whole corpus over itself loses nothing. Writing one split of it does.
    check_output(output, CORPUS, [] if Path(path).exists() else [path])
    result = corpus.split(corpus.Corpus.load(path), ratio, seed)
    result.save(output)
    splits = result.column("split")
    say(f"{output}: " + ", ".join(f"{splits.count(name):,} {name}" for name in corpus.SPLITS))
