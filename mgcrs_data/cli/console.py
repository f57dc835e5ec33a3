"""What commands print. Results go to standard output, messages to standard error."""

import io
import os
import re
import stat
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, TextIO

import click
import msgspec

from mgcrs_data.findings import Finding, Report

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_EXAMPLES = 10


class _Pipe(io.FileIO):
    """Once its reader has left, as `head` does, it drops what it is given, so that the work goes on."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except BrokenPipeError, ConnectionResetError:
            return len(data)


def prepare_streams() -> None:
    """Let no output end a command: neither a closed pipe, nor a character that the locale cannot spell."""
    sys.stdout, sys.stderr = _outlasting(sys.stdout), _outlasting(sys.stderr)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")


def _outlasting(stream: TextIO) -> TextIO:
    # A stream may be closed, or may be no file at all.
    with suppress(AttributeError, OSError, ValueError):
        mode = os.fstat(stream.fileno()).st_mode
        if stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode):
            pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
            return io.TextIOWrapper(pipe, stream.encoding, stream.errors, line_buffering=True)
    return stream


def printable(text: str) -> str:
    """The text with its control characters spelled out, so that a corpus cannot drive the terminal."""
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def say(message: str) -> None:
    click.echo(printable(message), err=True)


def print_text(text: str) -> None:
    click.echo(printable(text))


def print_json(value: object) -> None:
    print_text(msgspec.json.format(msgspec.json.encode(value).decode()))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    """A table whose first column names the row and whose others are figures."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(title=title and printable(title), title_justify="left", box=box.SIMPLE_HEAD)
    for index, name in enumerate(header):
        table.add_column(printable(name), justify="right" if index else "left", overflow="fold")
    for row in rows:
        table.add_row(*(f"{cell:,}" if isinstance(cell, int) else printable(str(cell)) for cell in row))
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200
    console.print(table)


def finish_with_report(report: Report, as_json: bool) -> None:
    """Print findings grouped by rule, and exit with status 1 if any is an error."""
    if as_json:
        print_json(report)
    else:
        _print_findings("error", report.errors)
        _print_findings("warning", report.warnings)
        print_text(f"{len(report.errors):,} errors, {len(report.warnings):,} warnings")
    if report.errors:
        click.get_current_context().exit(1)


def _print_findings(severity: str, findings: Iterable[Finding]) -> None:
    by_rule: dict[str, list[Finding]] = {}
    for finding in findings:
        by_rule.setdefault(finding.rule, []).append(finding)
    for rule, group in by_rule.items():
        print_text(f"{severity} {rule}: {len(group):,}")
        for finding in group[:_EXAMPLES]:
            print_text(f"  {finding.where}: {finding.message}")
        if len(group) > _EXAMPLES:
            print_text(f"  and {len(group) - _EXAMPLES:,} more; --json lists them")
