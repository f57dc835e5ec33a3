"""Scores in the terminal."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from mgcrs_data.cli.console import print_json, print_table, print_text

if TYPE_CHECKING:
    from mgcrs_data.bench import Result
    from mgcrs_data.metrics import Score


def interval(low: float | None, high: float | None, form: str = ".4f") -> str:
    return "" if low is None or high is None else f"{low:{form}} to {high:{form}}"


def print_scores(title: str, metrics: Mapping[str, Score]) -> None:
    rows = [(name, f"{s.value:.4f}", interval(s.low, s.high), f"{s.n or 0:,}") for name, s in metrics.items()]
    print_table([title, "value", "95% interval", "n"], rows)


def print_result(result: Result, as_json: bool) -> None:
    if as_json:
        print_json(result)
        return
    for task, scores in result.tasks.items():
        unparsed = f", {scores.unparsed:,} unparsed" if scores.unparsed else ""
        print_scores(f"{task} (n={scores.n:,}{unparsed})", scores.metrics)
    print_text(result.signature + (" (oracle)" if result.oracle else ""))
