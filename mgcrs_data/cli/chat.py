"""`mgcrs chat`."""

import sys
from collections.abc import Iterator
from io import TextIOWrapper
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mgcrs_data.cli.console import print_text, say

if TYPE_CHECKING:
    from mgcrs_data.corpus import Turn


@click.command()
@click.argument("run", metavar="RUN")
@click.option(
    "-o",
    "--output",
    "--save",
    type=click.Path(path_type=Path),
    metavar="CORPUS",
    help="Keep the conversation in this corpus, after any earlier ones.",
)
@click.option("--profile", multiple=True, metavar="KEY=VALUE", help="What is known of you; may be repeated.")
@click.option(
    "--trust", metavar="A,B", help="Allow the run to use these classes of your own, or this server's URL."
)
def chat(run: str, output: Path | None, profile: tuple[str, ...], trust: str | None) -> None:
    """Talk with a trained run, a line at a time. /quit or the end of the input ends it."""
    from mgcrs_data.corpus import ProfileEntry
    from mgcrs_data.dialogue import Conversation, Transcript
    from mgcrs_data.errors import UsageError
    from mgcrs_data.models import load_model

    if wrong := [pair for pair in profile if "=" not in pair]:
        raise click.BadParameter(f"{wrong[0]!r} is not KEY=VALUE", param_hint="--profile")
    transcript = output and Transcript(output, run)
    known = (ProfileEntry(*map(str.strip, pair.split("=", 1))) for pair in profile)
    conversation = Conversation(load_model(run, trust), known)
    for line in _lines():
        try:
            user, bot = conversation.say(line)
        except UsageError as error:
            say(f"warning: {error}")
            continue
        print_text(f"  understood: {_act(user)}")
        for entry in user.profile_updates:
            print_text(f"  profile:    {entry.key} = {entry.value}")
        print_text(f"  planned:    {_act(bot)}")
        if len(conversation.dialogue.turns) - 1 in conversation.stand_ins:
            print_text("  stand-in:   the model had no reply, or offered a refused item")
        print_text(f"bot> {' '.join(bot.text.split())}")
        if transcript:
            transcript.keep(conversation)
    if output and conversation.dialogue.turns:
        say(f"wrote {output}")


def _lines() -> Iterator[str]:
    if isinstance(stdin := sys.stdin, TextIOWrapper):
        stdin.reconfigure(errors="replace")
    while True:
        if stdin.isatty():
            click.echo("you> ", nl=False, err=True)
        try:
            line = stdin.readline()
        except KeyboardInterrupt:
            return
        if not line or line.strip() == "/quit":
            return
        if line.strip():
            yield line.removeprefix("\ufeff")


def _act(turn: Turn) -> str:
    labels = [[act.type, act.goal, act.topic, ", ".join(act.attributes)] for act in turn.acts]
    return "; ".join(" · ".join(filter(None, label)) for label in labels) or "(none from this model)"
