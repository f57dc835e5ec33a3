"""`mgcrs annotate serve` and `stop`."""

import re
from pathlib import Path
from typing import Any

import click

from mgcrs_data.cli import options
from mgcrs_data.cli.console import print_json, print_text, say

folder = click.argument("folder", metavar="DIR", type=options.FOLDER)


def names(listed: str) -> list[str]:
    return [name.strip() for name in re.split("[,，、]", listed) if name.strip()]


@click.command()
@folder
@click.option("--annotators", default="", metavar="a,b", help="Their names. A later call may add more.")
@click.option("--shared", is_flag=True, help="One server for all, on which each can see the others' labels.")
@click.option("--url", metavar="URL", help="Use this server, with the token in LABEL_STUDIO_API_KEY.")
@click.option("--port", type=click.IntRange(1024, 65000), metavar="N", help="The first port; default: any.")
@options.as_json
def serve(folder: Path, annotators: str, as_json: bool, **rest: Any) -> None:
    """Start the servers, and print each person's link and login."""
    from mgcrs_data import annotate

    team = annotate.serve(folder, names(annotators), **rest)
    people = [
        {"name": one.name, "url": team.servers[one.server].url}
        | ({"email": one.login.email, "password": one.login.password} if one.login else {})
        for one in team.annotators
    ]
    if as_json:
        print_json({"annotators": people})
        return
    for person in people:
        name = person.pop("name")
        print_text(f"{name}  " + "  ".join(f"{label}: {value}" for label, value in person.items()))


@click.command()
@folder
def stop(folder: Path) -> None:
    """Stop the servers that `serve` started. Their data stays."""
    from mgcrs_data import annotate

    say(f"servers stopped: {annotate.stop(folder)}")
