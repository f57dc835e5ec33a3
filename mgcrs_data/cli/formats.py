"""`mgcrs download`, `convert` and `export`."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from mgcrs_data.cli import options
from mgcrs_data.cli.console import print_text, say


@click.command()
@click.argument("name")
@click.option(
    "-o",
    "--output",
    type=options.FOLDER,
    metavar="DIR",
    help="The folder to fill; by default ~/.cache/mgcrs-data/NAME.",
)
@click.option(
    "--mirror",
    envvar="MGCRS_MIRROR",
    show_envvar=True,
    metavar="URL",
    help="Fetch from a copy of that cache, which has the files under URL/NAME/.",
)
def download(name: str, output: Path | None, mirror: str | None) -> None:
    """Fetch a public corpus, and print the command that converts it.

    NAME is durecdial, durecdial2, tgredial, redial, inspired, duconv, kdconv, risawoz, dulemon or unimind.
    """
    from mgcrs_data.formats import download as downloads

    release = downloads.release(name)
    say(f"{release.title}, licence: {release.licence}")
    folder = downloads.download(name, output, mirror)
    if release.by_hand:
        say(f"Nothing was fetched. Fetch it by hand, {release.by_hand}. Put the files in {folder}.")
    if release.note:
        say(release.note)
    # The folder may hold other things, so the command names only what was fetched.
    paths = dict.fromkeys(str(folder / Path(file).parts[0]) for file in release.files) or [str(folder)]
    say("Next, run:")
    print_text(shlex.join(["mgcrs", "convert", release.format, *paths, "-o", f"{name}.parquet"]))


def _pairs[F: Callable[..., Any]](flag: str, name: str, metavar: str, description: str) -> Callable[[F], F]:
    """An option that may be repeated, and gives a dict."""

    def parsed(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
        parts = [pair.partition("=") for pair in given]
        if not all(left and right for left, _, right in parts):
            raise click.BadParameter(f"write it as {metavar}")
        return {left: right for left, _, right in parts}

    return click.option(flag, name, multiple=True, callback=parsed, metavar=metavar, help=description)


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
@_pairs("--field", "fields", "FIELD=NAME", "mixedfs: what the source calls a field, as in text=sentence.")
@_pairs(
    "--label", "labels", "NAME=LABEL", "mixedfs: what a speaker or type of the source means, as in A=user."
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


@click.command()
@click.argument("path", metavar="CORPUS")
@click.option(
    "--format",
    required=True,
    metavar="FORMAT",
    help="jsonl, csv, xlsx, transcript, messages, convlab or unimind.",
)
@options.output("PATH", "The file to write; for convlab and unimind, a new folder.")
def export(path: str, format: str, output: Path) -> None:
    """Write a corpus in another format."""
    from mgcrs_data import formats
    from mgcrs_data.corpus import Corpus

    corpus = Corpus.load(path)
    formats.export(corpus, format.lower(), output)
    say(f"{output}: {len(corpus):,} dialogues")
