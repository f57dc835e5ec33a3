"""`mgcrs bench compare` and `mgcrs bench board`."""

from pathlib import Path

import click

from mgcrs_data.cli import options
from mgcrs_data.cli.bench.printing import interval
from mgcrs_data.cli.console import print_json, print_table, print_text, say

_RUN = click.Path(path_type=Path)


@click.command()
@click.argument("first", metavar="RUN", type=_RUN)
@click.argument("second", metavar="RUN", type=_RUN)
@options.as_json
def compare(first: Path, second: Path, as_json: bool) -> None:
    """Say whether two runs differ: the second minus the first, by a paired bootstrap."""
    from mgcrs_data import bench

    comparison = bench.compare(first, second)
    if as_json:
        print_json(comparison)
        return
    print_text(f"first: {first}\nsecond: {second}")
    for task, gaps in comparison.tasks.items():
        rows = [
            (
                name,
                f"{gap.first:.4f}",
                f"{gap.second:.4f}",
                f"{gap.difference:+.4f}",
                interval(gap.low, gap.high, "+.4f"),
                "" if gap.p is None else f"{gap.p:.3f}" + (" *" if gap.significant else "  "),
            )
            for name, gap in gaps.metrics.items()
        ]
        print_table([f"{task} (n={gaps.n:,})", "first", "second", "difference", "95% interval", "p"], rows)
    print_text("* p < 0.05, not corrected for the number of metrics")


@click.command()
@click.argument("runs", metavar="RUN...", nargs=-1, required=True, type=_RUN)
@options.output("FILE", "A .html, .md, .csv or .tex file.")
@click.option("--title", default="Leaderboard", show_default=True, help="The board's heading.")
def board(runs: tuple[Path, ...], output: Path, title: str) -> None:
    """Rank runs. Every score is recomputed from the stored predictions.

    A RUN may also be a folder of runs.
    """
    from mgcrs_data import bench

    bench.write_board(runs, output, title)
    say(f"wrote {output}")
