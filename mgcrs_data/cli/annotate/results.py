"""`mgcrs annotate status`, `pull`, `agreement` and `merge`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mgcrs_data.cli import options
from mgcrs_data.cli.annotate.servers import folder
from mgcrs_data.cli.bench.printing import interval, print_scores
from mgcrs_data.cli.console import finish_with_report, print_json, print_table, print_text, say
from mgcrs_data.findings import Report

if TYPE_CHECKING:
    from mgcrs_data.annotate import Merged


def _figure(value: float | None, form: str = ".3f", of: int | None = None) -> str:
    return "-" if value is None else f"{value:{form}}" + (f" of {of:,}" if of else "")


@click.command()
@folder
@options.as_json
def status(folder: Path, as_json: bool) -> None:
    """Show progress, time per item, gold accuracy and accepted suggestions."""
    from mgcrs_data import annotate

    found = annotate.status(folder)
    if as_json:
        print_json(found)
        return
    header = ["annotator", "done", "skips", "drafts", "invalid", "s/item", "gold", "accepted"]
    for name in dict.fromkeys(name for person in found.annotators for name in person.rounds):
        rows = []
        for person in found.annotators:
            if work := person.rounds.get(name):
                counts = f"{work.done:,} of {work.tasks:,}", work.skipped, work.drafts, work.invalid
                gold = _figure(work.gold_accuracy, ".0%", work.gold)
                accepted = _figure(work.accepted_unchanged, ".0%", work.suggested)
                rows.append((person.name, *counts, _figure(work.seconds_per_item, ".1f"), gold, accepted))
        print_table(header, rows, name)
    for person in found.annotators:
        print_text(f"{person.name}  {person.url or 'is not enrolled'}")


@click.command()
@folder
@click.argument("exports", metavar="[EXPORT]...", nargs=-1)
@options.encoding
@options.as_json
def pull(folder: Path, exports: Sequence[str], encoding: str | None, as_json: bool) -> None:
    """Append new annotations to the ledger: the servers', or those of Label Studio's JSON exports.

    A skipped item then goes to someone else, and an invalid answer back to its author.
    """
    from mgcrs_data import annotate

    pulled = annotate.pull(folder, exports, encoding=encoding)
    if as_json:
        print_json(pulled)
        return
    if pulled.warnings:
        finish_with_report(Report(warnings=pulled.warnings), as_json)
    counts = ", ".join(f"{count:,} {state.replace('_', ' ')}" for state, count in pulled.new.items())
    print_text(f"new in the ledger: {counts or 'nothing'}")


@click.command()
@folder
@options.as_json
def agreement(folder: Path, as_json: bool) -> None:
    """Give kappa, alpha and the commonest confusions of each field."""
    from mgcrs_data import annotate

    found = annotate.agreement(folder)
    if as_json:
        print_json(found)
        return
    for form, fields in found.items():
        rows = [
            (name, one.items, *map(_figure, (one.observed, one.kappa, one.weighted_kappa, one.alpha)))
            for name, one in fields.items()
        ]
        print_table([form, "items", "observed", "kappa", "weighted kappa", "alpha"], rows)
        for name, one in fields.items():
            if confusions := [f"{' / '.join(pair.values)} ({pair.count:,})" for pair in one.confusions]:
                print_text(f"  {name}: {'; '.join(confusions)}")


@click.command()
@folder
@click.option("-o", "--output", type=options.PATH, metavar="CORPUS", help="The corpus to write.")
@click.option(
    "--method", type=click.Choice(["majority", "dawid-skene"]), default="majority", show_default=True
)
@click.option("--adjudicator", metavar="NAME", help="Who gets the ties; default: no party to each.")
@click.option("--as-pushed", is_flag=True, help="Label the corpus as it was pushed, whatever it is now.")
@click.option("--corpus", metavar="CORPUS", help="Of several that were pushed, the one to label.")
@click.option("--join", is_flag=True, help="Make one corpus of all that were pushed.")
@options.as_json
def merge(folder: Path, output: Path | None, as_json: bool, **rest: Any) -> None:
    """Settle the labels, send ties to adjudication, and give the results."""
    from mgcrs_data import annotate

    merged = annotate.merge(folder, output, **rest)
    if as_json:
        print_json({**merged.outcomes, "ratings": merged.ratings})
    else:
        _print_merged(merged)
    if (corpus := merged.corpus) is not None:
        say(f"{output}: {len(corpus):,} dialogues" if output else "-o CORPUS writes the labelled corpus")


def _print_merged(merged: Merged) -> None:
    for form, outcome in merged.outcomes.items():
        print_text(
            f"{form}: {outcome.settled:,} of {outcome.items:,} items settled, "
            f"{outcome.tied:,} tied and left to adjudication, {outcome.open:,} open"
        )
        if outcome.provisional:
            print_text(f"  {outcome.provisional:,} of the open have too few labels, which are used so far")
        if outcome.unassigned:
            print_text(
                f"  {outcome.unassigned:,} of the ties have no adjudicator, since nobody is neutral: "
                "add someone with `serve --annotators` and merge again, or name a party with --adjudicator"
            )
        if share := outcome.share:
            measure, zeros = ("accuracy", "wrong") if form == "triples" else ("fit for use", "to revise")
            bounds = interval(share.low, share.high, ".3f")
            print_text(f"  {measure}: {share.value:.3f}, 95% interval {bounds}")
            print_text(f"  {zeros}: {len(outcome.rejected):,}, listed in {outcome.file}")
    for rated in merged.ratings:
        print_text(f"{rated.system}: {rated.task}, {rated.dialogues:,} dialogues")
        print_scores("rating", rated.metrics)
