"""`mgcrs demo`."""

from itertools import chain, count
from pathlib import Path

import click

from mgcrs_data.cli.console import print_table, print_text

_SHOWN = {"nlu": ("type_acc", "topic_acc"), "dap": ("type_acc", "topic_acc"), "nlg": ("f1", "knowledge_f1")}


@click.command()
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="A new folder.  [default: mgcrs-demo, or the first of mgcrs-demo-2, -3, … that is free]",
)
def demo(output: Path | None) -> None:
    """Go from raw dialogues to a leaderboard and a conversation, on a small sample."""
    from mgcrs_data.demo import demo

    names = chain(["mgcrs-demo"], (f"mgcrs-demo-{number}" for number in count(2)))
    results, board, conversation = demo(output or next(name for name in names if not Path(name).exists()))
    rows = [
        [f"{task} {metric}", *(f"{result.tasks[task].metrics[metric].value:.3f}" for result in results)]
        for task in results[0].tasks
        for metric in _SHOWN[task]
    ]
    print_table(["score", *(result.model for result in results)], rows)
    print_text(f"A conversation with {results[-1].model}:")
    for turn in conversation.turns:
        print_text(f"{'you' if turn.speaker == 'user' else 'bot'}> {turn.text}")
    print_text(f"The board is {board.resolve()}")
