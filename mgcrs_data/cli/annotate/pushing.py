"""`mgcrs annotate push`."""

from collections.abc import Callable, Sequence
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mgcrs_data.cli import options
from mgcrs_data.cli.annotate.servers import folder, names
from mgcrs_data.cli.console import print_table

if TYPE_CHECKING:
    from mgcrs_data.annotate import Sent, System
    from mgcrs_data.ratings import RatedTask


def _kind[F: Callable[..., Any]](overlap: str, gold: str, metavar: str = "TABLE") -> Callable[[F], F]:
    """The options that every kind of work has."""
    shared: list[Callable[[Any], Any]] = [
        click.pass_obj,
        options.seed,
        click.option("--language", type=click.Choice(["zh", "en"]), help="Of the form; default: the data's."),
        click.option("--gold", metavar=metavar, help=f"Known answers to mix in: {gold}."),
        click.option(
            "--overlap", type=click.IntRange(1), metavar="N", help=f"People per item; default: {overlap}."
        ),
    ]
    if metavar == "TABLE":
        shared += [options.separator, options.encoding]
    return lambda command: reduce(lambda inner, decorate: decorate(inner), shared, command)


@click.group(invoke_without_command=True, subcommand_metavar="[KIND [ARGS]...]")
@folder
@click.pass_context
def push(context: click.Context, folder: Path) -> None:
    """Send work to the annotators. Repeating a push doubles nothing.

    Without a KIND, send whatever is planned and missing on the servers, such as ties and skipped items.
    """
    context.obj = folder
    if context.invoked_subcommand is None:
        from mgcrs_data import annotate

        _report(annotate.push(folder))


@push.command()
@click.argument("corpus")
@click.option(
    "--kg", metavar="GRAPH", help="Where topics and relations come from; default: the corpus's own."
)
@click.option("--prefill", metavar="RUN", help="Suggest this run's acts, least certain dialogue first.")
@click.option("--trust", metavar="MODULE:CLASS", help="Allow the run to use these classes of your own.")
@click.option("--review", is_flag=True, help="Pre-fill a labelled utterance with its own labels.")
@_kind("1", "a labelled corpus", "CORPUS")
@options.number("--gold-items", 30, "How many gold utterances each person gets.")
def acts(
    folder: Path, kg: str | None, prefill: str | None, trust: str | None, gold: str | None, **rest: Any
) -> None:
    """Label each utterance's type, topic, attributes and profile entries."""
    from mgcrs_data import annotate, graph, load, models

    facts = graph.Graph.load(kg) if kg else None
    model = models.load_model(prefill, trust) if prefill else None
    _report(annotate.push_acts(folder, graph=facts, prefill=model, gold=load(gold) if gold else None, **rest))


@push.command()
@click.argument("sources", metavar="RUN|CORPUS...", nargs=-1, required=True)
@click.option(
    "--task", type=click.Choice(["response", "nlg"]), help="Default: response, if every run has it."
)
@options.number("--sample", 20, "Dialogues of each system.")
@_kind("3, or everyone", "context, reply and the four scores")
def ratings(folder: Path, sources: Sequence[str], task: RatedTask | None, **rest: Any) -> None:
    """Rate the replies of runs, or of saved conversations, blind."""
    from mgcrs_data import annotate

    runs = [source for source in dict.fromkeys(sources) if Path(source).is_dir()]
    corpora = [source for source in dict.fromkeys(sources) if source not in runs]
    chats = [system for corpus in corpora for system in annotate.System.of_corpus(corpus)]
    _report(annotate.push_ratings(folder, [*_systems(runs, task), *chats], **rest))


@push.command()
@click.argument("corpus")
@_kind("2, or everyone", "dialogue and suitable")
def quality(folder: Path, corpus: str, **rest: Any) -> None:
    """Review whole dialogues as 0 or 1, with a comment."""
    from mgcrs_data import annotate

    _report(annotate.push_quality(folder, corpus, **rest))


@push.command()
@click.argument("path", metavar="GRAPH")
@options.number("--sample", 300, "Triples to audit.")
@_kind("1", "subject, relation, object and correct")
def triples(folder: Path, path: str, **rest: Any) -> None:
    """Audit a seeded sample of a graph."""
    from mgcrs_data import annotate, graph

    _report(annotate.push_triples(folder, graph.Graph.load(path), **rest))


@click.command()
@folder
@click.option("--from", "leaving", default="", metavar="a,b", help="Who leaves, and gets no more work.")
@click.option("--to", default="", metavar="c,d", help="Who takes work over; default: everyone else.")
def reassign(folder: Path, leaving: str, to: str) -> None:
    """Move open tasks away from someone who leaves, or to someone who joins. Labels stand.

    With --to alone, those people take over from the others until all have as much left to do.
    """
    from mgcrs_data import annotate

    _report(annotate.reassign(folder, leaving=names(leaving), to=names(to)))


def _systems(runs: Sequence[str], task: RatedTask | None) -> list[System]:
    if not runs:
        return []
    from mgcrs_data import annotate, bench
    from mgcrs_data.errors import UsageError

    tasks = {run: bench.read_result(run).tasks for run in runs}
    task = task or ("response" if all("response" in own for own in tasks.values()) else "nlg")
    if silent := [run for run in runs if task not in tasks[run]]:
        raise UsageError(f"{silent[0]} has no replies to rate: the runs need the task response, or all nlg")
    return [annotate.System.of_run(run, task, bench.read_test(run), bench.read_answers(run)) for run in runs]


def _report(shares: Sequence[Sent]) -> None:
    print_table(["round", "annotator", "tasks", "new", "link"], shares)
