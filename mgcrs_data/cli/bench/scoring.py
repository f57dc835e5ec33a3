"""`mgcrs bench examples`, `score` and `score-text`: the commands for other people's systems."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from mgcrs_data.cli import options
from mgcrs_data.cli.bench import arguments
from mgcrs_data.cli.bench.printing import print_result, print_scores
from mgcrs_data.cli.console import print_json, print_text, say

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@arguments.test
@arguments.tasks("nlu,dap,nlg")
@arguments.background
@arguments.history
@options.output("FILE", "The JSON Lines file to write.")
@click.option(
    "--catalogue", type=click.Path(path_type=Path), metavar="FILE", help="Also write the items to rank."
)
def examples(
    test: str, tasks: str | None, background: bool, history: Any, output: Path, catalogue: Path | None
) -> None:
    """Write what a system may see for each prediction, without the answers."""
    import msgspec

    from mgcrs_data import bench
    from mgcrs_data.corpus import Corpus
    from mgcrs_data.output import Kind, atomic_write, check_output

    corpus = Corpus.load(test)
    posed = bench.examples(corpus, tasks, background, history)
    files: list[tuple[Path, Kind, Sequence[object]]] = [
        (output, Kind.json("a file of examples", "dialogue", "turn", "task", "language"), posed)
    ]
    if catalogue is not None:
        if catalogue.resolve() == output.resolve():
            raise click.BadParameter("it is the file of the examples too", param_hint="--catalogue")
        files.append((catalogue, Kind.json("a catalogue", "id", "name"), sorted(corpus.catalogue)))
    for path, kind, _ in files:
        check_output(path, kind, [test])
    for path, kind, records in files:
        with atomic_write(path, kind) as file:
            file.writelines(msgspec.json.encode(record) + b"\n" for record in records)
        say(f"{path}: {len(records):,} lines")


@click.command()
@click.argument("predictions", type=_FILE)
@click.option("--name", metavar="NAME", help="The system's name on a board.  [default: that of RUN]")
@arguments.conditions
@arguments.tasks("those in the file")
@options.encoding
@options.output("RUN", "A new folder for the run.")
@options.as_json
def score(predictions: Path, output: Path, as_json: bool, **given: Any) -> None:
    """Score a file of predictions.

    Declare what the system had, with --train, --shots and the like, to rank it with runs that had the same.
    """
    from mgcrs_data import bench
    from mgcrs_data.bench.conditions import opened

    print_result(bench.score_file(predictions, output=output, **opened(given)), as_json)
    say(f"wrote {output}")


@click.command("score-text")
@click.argument("hyp", type=_FILE)
@click.argument("ref", type=_FILE)
@arguments.protocol
@options.encoding
@options.as_json
def score_text(hyp: Path, ref: Path, protocol: str, encoding: str | None, as_json: bool) -> None:
    """Score a text file of outputs against one of references, line by line."""
    from mgcrs_data.metrics.lines import score_text_files

    scores = score_text_files(hyp, ref, protocol, encoding)
    if as_json:
        print_json(scores)
    else:
        print_scores(f"n={scores.n:,}", scores.metrics)
        print_text(scores.signature)
