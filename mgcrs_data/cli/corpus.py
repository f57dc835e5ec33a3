"""`mgcrs validate`, `split`, `stats`, `show` and `overlap`."""

from pathlib import Path

import click

from mgcrs_data.cli import options
from mgcrs_data.cli.console import finish_with_report, print_json, print_table, print_text, say


@click.command()
@click.argument("path", metavar="CORPUS")
@click.option("--kg", metavar="GRAPH", help="Check topics and attributes against this graph too.")
@options.as_json
def validate(path: str, kg: str | None, as_json: bool) -> None:
    """Check a corpus's schema and sense."""
    from mgcrs_data import corpus

    dialogues = corpus.Corpus.load(path)
    report = corpus.validate(dialogues)
    # Rows that break the schema have no labels to look up.
    if kg and not any(finding.rule == "schema" for finding in report.errors):
        from mgcrs_data import graph

        report += graph.validate_labels(dialogues, graph.Graph.load(kg))
    finish_with_report(report, as_json)


@click.command()
@click.argument("path", metavar="CORPUS")
@click.option("--ratio", required=True, metavar="TRAIN/DEV/TEST", help="Shares, such as 30/10/60.")
@options.seed
@options.output("CORPUS", "The file to write; it may be the input.")
def split(path: str, ratio: str, seed: int, output: Path) -> None:
    """Divide a corpus into train, dev and test."""
    from mgcrs_data import corpus
    from mgcrs_data.output import CORPUS, check_output

    # Writing a whole corpus over itself loses nothing. Writing one split of it does.
    check_output(output, CORPUS, [] if Path(path).exists() else [path])
    result = corpus.split(corpus.Corpus.load(path), ratio, seed)
    result.save(output)
    splits = result.column("split")
    say(f"{output}: " + ", ".join(f"{splits.count(name):,} {name}" for name in corpus.SPLITS))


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
    rounded = {name: f"{value:.2f}" for name, value in figures.items() if isinstance(value, float)}
    print_table(["", path], [row for row in (figures | rounded).items() if not isinstance(row[1], dict)])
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
    type=options.PATH,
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
    shared = len({id_ for id_, _ in pairs})
    say(f"{shared:,} dialogues of {first} are also in {second} ({len(pairs):,} pairs)")
