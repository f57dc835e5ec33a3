"""`mgcrs bench examples`, `score` and `score-text`: the commands for other people's systems."""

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
@options.output("FILE", "The JSON Lines file to write.")
@click.option(
    "--catalogue", type=click.Path(path_type=Path), metavar="FILE", help="Also write the items to rank."
)
def examples(test: str, tasks: str | None, background: bool, output: Path, catalogue: Path | None) -> None:
    """Write what a system may see for each prediction, without the answers."""
    import msgspec

    from mgcrs_data import bench
    from mgcrs_data.corpus import Corpus
    from mgcrs_data.files import refuse_overwrite
    from mgcrs_data.output import whole_file

    corpus = Corpus.load(test)
    posed = bench.examples(corpus, tasks, background)
    taken: list[str | Path] = [test, test.rpartition("@")[0] or test]
    for path, records in ((output, posed), (catalogue, sorted(corpus.catalogue))):
        if path is not None:
            refuse_overwrite(path, taken)
            with whole_file(path) as file:
                file.writelines(msgspec.json.encode(record) + b"\n" for record in records)
            taken.append(path)
            say(f"{path}: {len(records):,} lines")


@click.command()
@click.argument("predictions", type=_FILE)
@click.option("--name", metavar="NAME", help="The system's name on a board.  [default: that of RUN]")
@arguments.conditions
@arguments.tasks("those in the file")
@options.output("RUN", "A new folder for the run.")
@options.as_json
def score(predictions: Path, output: Path, as_json: bool, **given: Any) -> None:
    """Score a file of predictions.

    Declare what the system had, with --train, --shots and the like, to rank it with runs that had the same.
    """
    from mgcrs_data import bench

    print_result(bench.score_file(predictions, output=output, **arguments.loaded(given)), as_json)
    say(f"wrote {output}")


@click.command("score-text")
@click.argument("hyp", type=_FILE)
@click.argument("ref", type=_FILE)
@arguments.protocol
@options.as_json
def score_text(hyp: Path, ref: Path, protocol: str, as_json: bool) -> None:
    """Score a text file of outputs against one of references, line by line."""
    from mgcrs_data.metrics.lines import score_text_files

    scores = score_text_files(hyp, ref, protocol)
    if as_json:
        print_json(scores)
    else:
        print_scores(f"n={scores.n:,}", scores.metrics)
        print_text(scores.signature)
