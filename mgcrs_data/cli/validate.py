"""`mgcrs validate`."""

import click

from mgcrs_data.cli import options
from mgcrs_data.cli.console import finish_with_report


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
