"""`mgcrs kg`."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mgcrs_data.cli import options
from mgcrs_data.cli.console import finish_with_report, print_json, print_table, print_text, say
from mgcrs_data.errors import UsageError
from mgcrs_data.output import CORPUS, GRAPH, atomic_write, check_output

if TYPE_CHECKING:
    from mgcrs_data.graph.kbqa.pairs import Rewriter

_FILE = click.Path(dir_okay=False, path_type=Path)
_FORMATS = click.Choice(["csv", "graphml", "ntriples", "nt", "n-triples"], case_sensitive=False)
_graph = click.argument("path", metavar="GRAPH")


class _NoPandas:
    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name=name)


class _ArrowCommand(click.Command):
    """At its first conversion Arrow imports pandas, only to ask whether it was given a Series.

    That takes a quarter of `kg show`. Turned away once, it asks no more, and still loads pandas when needed.
    """

    def invoke(self, ctx: click.Context) -> Any:
        if "pandas" not in sys.modules:
            import pyarrow as pa

            sys.meta_path.insert(0, finder := _NoPandas())
            try:
                pa.array([])
            finally:
                sys.meta_path.remove(finder)
        return super().invoke(ctx)


@click.group()
def kg() -> None:
    """Build, check and use a knowledge graph."""


kg.command_class = _ArrowCommand


@kg.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@options.output("GRAPH", "The Parquet file to write.")
@click.option("--domain", metavar="NAME", help="The domain of rows that have none.  [default: inferred]")
@click.option("--ontology", type=click.Path(exists=True, dir_okay=False), help="TOML or JSON, for KG-FS's.")
@click.option("--language", type=click.Choice(["zh"]), help="Drop Japanese and English, but no names.")
@click.option("--columns", metavar="A,B,C", help="The columns of tables with no header; - skips one.")
@options.encoding
@options.separator
@click.option("--rejects", type=_FILE, help="Where dropped rows go.  [default: GRAPH's name + .rejects.csv]")
@click.option("--skip-invalid", is_flag=True, help="Reject rows that cannot be read, and go on.")
@options.as_json
def build(
    sources: tuple[str, ...],
    output: Path,
    ontology: str | None,
    columns: str | None,
    rejects: Path | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Merge and clean tables, knowledge bases and corpora into a graph."""
    from mgcrs_data import graph
    from mgcrs_data.graph.building.build import rejects_kind

    rejects = rejects or output.parent / f"{output.stem}.rejects.csv"
    if rejects.resolve() == output.resolve():
        raise UsageError("the graph and its rejects need two files")
    for target, kind in ((output, GRAPH), (rejects, rejects_kind(rejects))):
        check_output(target, kind, [*sources, *filter(None, [ontology])])
        # It could replace a source there, and the next build would take the rejects for one.
        if folders := [source for source in sources if Path(source).resolve() in target.resolve().parents]:
            raise UsageError(f"{target} is inside the source {folders[0]}; write it to another folder")
    names = [name.strip() for name in re.split("[,，]", columns)] if columns else []
    result = graph.build(sources, ontology=graph.Ontology.load(ontology), columns=names, **reading)
    result.save(output, rejects)
    say(
        f"{output}: {result.rows_in:,} rows in = {len(result.graph):,} triples + {result.merged:,} merged + "
        f"{len(result.rejects):,} rejected"
    )
    if rules := result.rules():
        say(f"{rejects}: " + ", ".join(f"{count:,} {rule}" for rule, count in rules.items()))
    if as_json:
        print_json(result.counts())


@kg.command()
@_graph
@options.as_json
def validate(path: str, as_json: bool) -> None:
    """Check a graph against its ontology."""
    from mgcrs_data import graph

    finish_with_report(graph.validate(graph.Graph.load(path)), as_json)


@kg.command()
@_graph
@options.as_json
def stats(path: str, as_json: bool) -> None:
    """Count entities, attributes and triples, in all and by domain."""
    from mgcrs_data import graph

    size = graph.stats(graph.Graph.load(path))
    if as_json:
        print_json(size)
        return
    header = ["Entities", "Attributes", "Triples"]
    print_table(["Domains", *header], [[len(size.domains), size.entities, size.relations, size.triples]])
    rows = [[name, own.entities, own.relations, own.triples] for name, own in size.domains.items()]
    print_table(["Domain", *header], rows)


@kg.command()
@_graph
@click.argument("entity")
@click.argument("other", required=False)
@click.option("--draw", "picture", type=_FILE, help="Draw it too, as .svg or .html.")
@options.as_json
def show(path: str, entity: str, other: str | None, picture: Path | None, as_json: bool) -> None:
    """Print an entity's neighbourhood, or the path from it to another."""
    from mgcrs_data.graph import Graph
    from mgcrs_data.graph.exporting.subgraphs import neighbourhood_rows, path_rows

    whole = Graph.load(path)
    rows = path_rows(whole, entity, other) if other else neighbourhood_rows(whole, entity)
    part = whole.take(rows)
    if picture:
        from mgcrs_data.graph.exporting.drawing import draw

        draw(whole, rows, picture)
    if as_json:
        print_json(list(part))
    else:
        print_text("\n".join(f"[{row.domain}] {row.subject} —{row.relation}→ {row.object}" for row in part))


@kg.command()
@_graph
@click.argument("corpus_path", metavar="CORPUS")
@options.output("CORPUS", "The file to write; it may be the input.")
def link(path: str, corpus_path: str, output: Path) -> None:
    """Fill in a corpus's missing topics and attributes from its text."""
    from mgcrs_data import corpus, graph

    # Writing over the whole corpus loses nothing; writing one split over it would.
    check_output(output, CORPUS, [] if Path(corpus_path).exists() else [corpus_path])
    before = corpus.Corpus.load(corpus_path)
    after = graph.link(graph.Graph.load(path), before)
    after.save(output)
    pairs = (pair for a, b in zip(before, after, strict=True) for pair in zip(a.turns, b.turns, strict=True))
    say(f"{output}: {sum(old.acts != new.acts for old, new in pairs):,} turns have new labels")


@kg.command()
@_graph
@click.option("--format", "format_", type=_FORMATS, metavar="csv|graphml|ntriples", required=True)
@options.output("PATH", "The file to write.")
def export(path: str, format_: str, output: Path) -> None:
    """Write a graph as CSV, GraphML or N-Triples."""
    from mgcrs_data import graph

    graph.export(graph.Graph.load(path), "ntriples" if format_.startswith("n") else format_, output)


@kg.command()
@_graph
@options.output("CORPUS", "The Parquet file to write.")
@click.option("--per-triple", type=click.IntRange(1), default=1, metavar="N", help="Questions for each.  [1]")
@options.seed
@click.option("--language", type=click.Choice(["zh", "en"]), help="Of the questions.  [default: the graph's]")
@click.option("--split", metavar="TRAIN/DEV/TEST", help="Split by entity, in shares such as 80/10/10.")
@click.option("--rewriter", metavar="MODULE:FUNCTION", help="Rewrites a list of questions, as by a model.")
def qa(path: str, output: Path, rewriter: str | None, **rest: Any) -> None:
    """Write question and answer pairs for pre-training, as a corpus."""
    from mgcrs_data import graph

    rewrite, source = _rewriter(rewriter) if rewriter else None, graph.Graph.load(path)
    with atomic_write(output, CORPUS) as sink:
        count = graph.write_pairs(source, sink, rewriter=rewrite, **rest)
    say(f"{output}: {count:,} pairs")


def _rewriter(name: str) -> Rewriter:
    from pkgutil import resolve_name

    try:
        function: Rewriter = resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise UsageError(f"--rewriter {name}: {error}; name a function on Python's path") from error
    if not callable(function):
        raise UsageError(f"--rewriter {name} is not a function")
    return function
