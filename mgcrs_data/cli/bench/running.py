"""`mgcrs bench run` and `mgcrs bench suite`."""

from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from typing import Any

import click

from mgcrs_data.cli import options
from mgcrs_data.cli.bench import arguments
from mgcrs_data.cli.bench.printing import print_result
from mgcrs_data.cli.console import print_json, print_table, say


def _settings(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if wrong := [pair for pair in pairs if "=" not in pair]:
        raise click.BadParameter(f"{wrong[0]!r} is not KEY=VALUE")
    return {key.strip(): value for key, _, value in (pair.partition("=") for pair in pairs)}


def _set[F: Callable[..., Any]](description: str) -> Callable[[F], F]:
    return click.option(
        "--set", "settings", multiple=True, callback=_settings, metavar="KEY=VALUE", help=description
    )


def _silence_other_processes() -> None:
    """Under a launcher, only the main process prints, until an error ends the command."""
    from mgcrs_data.models import processes

    if not processes.is_main():
        for redirect in (redirect_stdout, redirect_stderr):
            click.get_current_context().with_resource(redirect(StringIO()))


@click.command()
@click.option(
    "--model",
    metavar="NAME",
    help="A model such as previous, linear or retrieval, a preset, a preset's file, or module:Class.  "
    "[default: onepass]",
)
@arguments.conditions
@arguments.tasks("nlu,dap,nlg")
@_set("A setting of the model, such as epochs=3; may be repeated.")
@options.output("RUN", "A new folder for the run.")
@options.as_json
def run(model: str | None, output: Path, as_json: bool, **given: Any) -> None:
    """Train a model, and score it on a test set."""
    from mgcrs_data import bench
    from mgcrs_data.bench.conditions import opened
    from mgcrs_data.models import DEFAULT_MODEL

    _silence_other_processes()
    print_result(bench.run(model or DEFAULT_MODEL, output=output, **opened(given)), as_json)
    say(f"wrote {output}")


@click.command()
@click.argument("name", metavar="SUITE")
@click.option(
    "--data",
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder with the corpora and graphs that the suite names.",
)
@click.option(
    "--models", metavar="A,B", help="Only these models. One that the suite lacks runs in every setting."
)
@click.option("--seeds", type=click.IntRange(1), metavar="N", help="Only the suite's first N seeds.")
@_set("A setting for each model that has it, such as epochs=3; may be repeated.")
@options.output("RUNS", "The folder that gets one folder per run.")
@options.as_json
def suite(
    name: str,
    data: Path,
    models: str | None,
    seeds: int | None,
    settings: dict[str, str],
    output: Path,
    as_json: bool,
) -> None:
    """Run models × settings × seeds, and skip the runs that are finished.

    SUITE is a TOML file, or the name of one of the papers' experiments; an unknown name lists them.
    """
    from mgcrs_data import bench

    _silence_other_processes()
    only = None if models is None else [model.strip() for model in models.split(",") if model.strip()]
    outcomes = bench.run_suite(bench.load_suite(name), data, output, only, seeds, settings)
    failed = [outcome for outcome in outcomes if outcome.status == "failed"]
    if as_json:
        print_json({"runs": outcomes})
    else:
        print_table(["run", "status"], [(outcome.run, outcome.status) for outcome in outcomes])
    if failed:
        say(f"error: {len(failed)} of {len(outcomes)} runs failed:")
        for outcome in failed:
            say(f"  {outcome.run}: {outcome.error}")
        click.get_current_context().exit(1)
