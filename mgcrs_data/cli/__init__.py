"""The `mgcrs` command. Its modules import the library inside each command, so that `--help` is quick."""

import logging
from importlib import import_module
from typing import Any

import click

from mgcrs_data import __version__
from mgcrs_data.cli.console import prepare_streams, say
from mgcrs_data.errors import MgcrsError

# Command → its module, in the order of `--help`.
_COMMANDS = {
    "demo": "demo",
    "download": "formats",
    "convert": "formats",
    "validate": "corpus",
    "stats": "corpus",
    "show": "corpus",
    "split": "corpus",
    "overlap": "corpus",
    "export": "formats",
    "kg": "kg",
    "bench": "bench",
    "chat": "chat",
    "annotate": "annotate",
}


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(("warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"mgcrs_data.cli.{_COMMANDS[cmd_name]}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        """Run a command. This is the one place where an error becomes a message and an exit status."""
        prepare_streams()
        logger, messages = logging.getLogger("mgcrs_data"), _Messages()
        logger.setLevel(logging.INFO)
        logger.addHandler(messages)
        try:
            return super().invoke(ctx)
        except MgcrsError as error:
            say(f"error: {error}")
            ctx.exit(error.exit_status)
        except OSError as error:
            say(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
            ctx.exit(1)
        finally:
            logger.removeHandler(messages)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(__version__, prog_name="mgcrs")
def main() -> None:
    """From raw mixed-type dialogue corpora to a leaderboard.

    CORPUS@test names one split of a file. Exit status: 0 done, 1 the data has errors, 2 wrong usage.
    """
