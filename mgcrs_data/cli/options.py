"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
seed = click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    default=0,
    show_default=True,
    metavar="N",
    help="Random seed.",
)
encoding = click.option(
    "--encoding", metavar="NAME", help="Of text files, such as gbk, big5 or cp1252.  [default: detected]"
)
separator = click.option(
    "--separator", metavar="MARKS", help="Between a table's cells, such as ';' or tab.  [default: detected]"
)


def output[F: Callable[..., Any]](metavar: str, description: str) -> Callable[[F], F]:
    return click.option(
        "-o", "--output", type=click.Path(path_type=Path), required=True, metavar=metavar, help=description
    )
