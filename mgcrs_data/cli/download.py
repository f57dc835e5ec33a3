"""`mgcrs download`."""

import shlex
from pathlib import Path

import click

from mgcrs_data.cli.console import print_text, say


@click.command()
@click.argument("name")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, file_okay=False),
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
