"""`mgcrs convert`."""

from pathlib import Path
from typing import Any

import click

from mgcrs_data.cli import options
from mgcrs_data.cli.console import say


def _pairs(_: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    parts = [pair.partition("=") for pair in given]
    if not all(left and right for left, _, right in parts):
        raise click.BadParameter(f"write it as {option.metavar}")
    return {left: right for left, _, right in parts}


@click.command()
@click.argument("format_", metavar="FORMAT")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@options.output("CORPUS", "The Parquet file to write.")
@click.option(
    "--split", metavar="NAME", help="Put every dialogue in train, dev or test, whatever the files say."
)
@click.option(
    "--skip-invalid", is_flag=True, help="Convert the rest, and write broken records beside the output."
)
@click.option(
    "--field",
    "fields",
    multiple=True,
    callback=_pairs,
    metavar="FIELD=NAME",
    help="mixedfs: what the source calls a field, as in text=sentence.",
)
@click.option(
    "--label",
    "labels",
    multiple=True,
    callback=_pairs,
    metavar="NAME=LABEL",
    help="mixedfs: what a speaker or type of the source means, as in A=user.",
)
@click.option("--by-day", is_flag=True, help="mixedfs: make a dialogue of each day of a chat log.")
@options.encoding
@options.separator
def convert(format_: str, paths: tuple[str, ...], output: Path, **given: Any) -> None:
    """Make a corpus from raw files, folders or archives.

    FORMAT is durecdial, tgredial, redial, inspired, duconv, kdconv, risawoz, dulemon, unimind, messages,
    mixedfs, jsonl or auto. mixedfs is for your own sheets, transcripts and chat logs.
    """
    from mgcrs_data.formats.conversion import convert_to_file, skipped_path

    done = convert_to_file(format_.lower(), paths, output, **given)
    say(f"{output}: {done.dialogues:,} dialogues, {done.turns:,} turns, read as {', '.join(done.formats)}")
    if done.skipped:
        say(f"{skipped_path(output)}: {len(done.skipped):,} skipped")
