"""The options that say what a system is tested on and what it had."""

from collections.abc import Callable
from typing import Any

import click

from mgcrs_data.cli import options

test = click.option("--test", required=True, metavar="CORPUS", help="The dialogues to test on.")
protocol = click.option(
    "--protocol",
    default="standard",
    show_default=True,
    metavar="P",
    help="standard, unimind-durecdial or unimind-tgredial.",
)
background = click.option(
    "--background", is_flag=True, help="The system sees each dialogue's background knowledge."
)
history = click.option(
    "--history",
    type=click.Choice(["gold", "text"], case_sensitive=False),
    default="gold",
    show_default=True,
    help="What earlier turns carry: their gold labels, as in the papers, or their text alone.",
)
_CONDITIONS = [
    test,
    click.option("--train", metavar="CORPUS", help="The dialogues to train on, or to draw shots from."),
    click.option("--dev", metavar="CORPUS", help="The dialogues to choose checkpoints on."),
    click.option("--pretrain", multiple=True, metavar="CORPUS", help="Pre-training data; may be repeated."),
    click.option("--kg", metavar="GRAPH", help="A graph that supplies candidate topics and facts."),
    click.option(
        "--shots", type=click.IntRange(0), metavar="N", help="Train on N dialogues; 0 is zero-shot."
    ),
    options.seed,
    click.option("--pipeline", is_flag=True, help="topic and item get the system's own goals and topics."),
    background,
    history,
    protocol,
]


def tasks[F: Callable[..., Any]](default: str) -> Callable[[F], F]:
    names = "nlu, dap, nlg, goal, topic, item, response, conversation"
    return click.option("--tasks", metavar="A,B", help=f"Any of {names}; or all.  [default: {default}]")


def conditions[F: Callable[..., Any]](command: F) -> F:
    for option in reversed(_CONDITIONS):
        command = option(command)
    return command
