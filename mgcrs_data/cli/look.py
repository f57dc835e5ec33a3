"""`mgcrs stats`, `show` and `overlap`."""

from pathlib import Path

import click

from mgcrs_data.cli import options
from mgcrs_data.cli.console import print_json, print_table, print_text, say


@click.command()
@click.argument("path", metavar="CORPUS")
@options.as_json
def stats(path: str, as_json: bool) -> None:
    """Count a corpus's dialogues, turns, goals, topics, items and types."""
    from mgcrs_data import corpus

    found = corpus.stats(corpus.Corpus.load(path))
    if as_json:
        print_json(found)
        return
    figures = {name.replace("_", " "): getattr(found, name) for name in found.__struct_fields__}
    rows = [
        (name, f"{v:.2f}" if isinstance(v, float) else v)
        for name, v in figures.items()
        if not isinstance(v, dict)
    ]
    print_table(["", path], rows)
    for header, counts in (
        (["split", "dialogues"], found.splits),
        (["type", "turns"], found.types),
        (["goal", "acts"], found.goal_counts),
    ):
        if total := sum(counts.values()):
            print_table([*header, "share"], [(name, n, f"{n / total:.1%}") for name, n in counts.items()])


@click.command()
@click.argument("path", metavar="CORPUS")
@click.argument("id_", metavar="[ID]", required=False)
@click.option(
    "--html",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Write a page to browse, search and filter the whole corpus; it opens at ID.",
)
def show(path: str, id_: str | None, html: Path | None) -> None:
    """Print a dialogue with its acts and profile; without ID, the first."""
    from mgcrs_data import corpus

    source = corpus.Corpus.load(path)
    if html is None:
        print_text(corpus.describe(corpus.find(source, id_)))
        return
    from mgcrs_data.corpus.browser import write_page

    write_page(source, html, corpus.find(source, id_).id)
    say(f"{html}: {len(source):,} dialogues")


@click.command()
@click.argument("first", metavar="CORPUS")
@click.argument("second", metavar="CORPUS")
@options.as_json
def overlap(first: str, second: str, as_json: bool) -> None:
    """Find the dialogues that two corpora share, despite spacing and markers."""
    from mgcrs_data import corpus

    pairs = corpus.overlap(corpus.Corpus.load(first), corpus.Corpus.load(second))
    if as_json:
        print_json({"pairs": pairs})
        return
    if pairs:
        print_text("\n".join("\t".join(pair) for pair in pairs))
    say(
        f"{len({id_ for id_, _ in pairs}):,} dialogues of {first} are also in {second} ({len(pairs):,} pairs)"
    )
