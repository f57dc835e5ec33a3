"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

PATH = click.Path(path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)


def number[F: Callable[..., Any]](
    name: str, default: int, description: str, least: int = 1, most: int | None = None
) -> Callable[[F], F]:
    allowed = click.IntRange(least, most)
    return click.option(name, type=allowed, default=default, show_default=True, metavar="N", help=description)


as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
seed = number("--seed", 0, "Random seed.", least=0, most=2**32 - 1)
encoding = click.option(
    "--encoding", metavar="NAME", help="Of text files, such as gbk, big5 or cp1252.  [default: detected]"
)
separator = click.option(
    "--separator", metavar="MARKS", help="Between a table's cells, such as ';' or tab.  [default: detected]"
)


def output[F: Callable[..., Any]](metavar: str, description: str) -> Callable[[F], F]:
    return click.option("-o", "--output", type=PATH, required=True, metavar=metavar, help=description)
