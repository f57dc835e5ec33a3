"""A board as HTML, Markdown, CSV and LaTeX. Each form escapes every value in its own way."""

import re
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from typing import Any, NamedTuple

import jinja2

from mgcrs_data import __version__
from mgcrs_data.bench.board.labels import LABELS
from mgcrs_data.bench.board.model import Board, Entry
from mgcrs_data.bench.board.page_data import PageData
from mgcrs_data.bench.board.spreadsheet import as_csv
from mgcrs_data.bench.result import Result
from mgcrs_data.metrics.bootstrap import RESAMPLES
from mgcrs_data.output import Kind

_MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]|#~$!]|(?<![^\W_])_|_(?![^\W_])")
_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "·": r"\textperiodcentered{}",
    # At the start of a row, these would be read as arguments of the line break before it.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
}


def as_html(board: Board) -> bytes:
    shared_script = (files("mgcrs_data") / "pages.js").read_text("utf-8")
    return _render("board.html", board, {"data": PageData(), "shared_script": shared_script}, autoescape=True)


def as_markdown(board: Board) -> bytes:
    def escape(text: str) -> str:
        plain = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", plain)

    return _render("board.md", board, {}, finalize=partial(_one_line, escape))


def as_latex(board: Board) -> bytes:
    escape = partial(_one_line, lambda text: text.translate(str.maketrans(_LATEX)))
    # Braces and percent signs are LaTeX's own.
    marks = {"block_start_string": "<%", "block_end_string": "%>", "comment_start_string": "<#"}
    marks |= {"variable_start_string": "<<", "variable_end_string": ">>", "comment_end_string": "#>"}
    return _render("board.tex", board, {}, finalize=escape, **marks)


class Form(NamedTuple):
    """`kind` knows a board by an opening that those of every release have."""

    render: Callable[[Board], bytes]
    kind: Kind


_HTML = Form(
    as_html, Kind("a board", r'\A<!doctype html>.*<p class="kicker">Mixed-type, multi-goal dialogue<')
)
FORMS = {
    ".html": _HTML,
    ".htm": _HTML,
    ".md": Form(as_markdown, Kind("a board", r"\A# [^\n]*\s+\*\*Bold\*\* leads, and ≈ ties with the leader")),
    ".tex": Form(as_latex, Kind("a board", r"\A% [^\n]*: tables to \\input into a document")),
    ".csv": Form(as_csv, Kind("a board", r"\Agroup,signature,oracle,system,model,")),
}


def _render(template: str, board: Board, names: dict[str, object], **options: Any) -> bytes:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("mgcrs_data.bench.board"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **options,
    )
    environment.filters |= {
        "figure": _figure,
        "duration": _duration,
        "count": _count,
        "notes": _notes,
        "made": _made,
    }
    environment.globals |= {"board": board, "labels": LABELS, "version": __version__, "resamples": RESAMPLES}
    environment.globals |= names
    return environment.get_template(template).render().encode(errors="replace")


def _one_line(escape: Callable[[str], str], value: object) -> str:
    return escape("".join(character if character.isprintable() else " " for character in str(value)))


def _figure(value: float) -> str:
    return f"{value:.3f}" if value < 10 else f"{value:.1f}" if value < 1e5 else f"{value:.1e}"


def _count(number: float) -> str:
    """A mean over seeds need not be whole."""
    return f"{number:,.1f}".removesuffix(".0")


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    if seconds < 90:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.1f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def _notes(entry: Entry) -> list[str]:
    """What belongs to an entry and not to its signature."""
    seeds = ("seeds " if len(entry.seeds) > 1 else "seed ") + ", ".join(map(str, entry.seeds))
    notes = [entry.result.backbone, entry.pretraining_note, seeds, "self-reported" * entry.result.external]
    return [note for note in notes if note and note not in entry.variant]


def _made(result: Result) -> str:
    """Of an outside system, only the scoring is known."""
    if (made := result.environment) is None:
        return "not recorded"
    code = f"mgcrs-data {made.version}"
    if made.commit:
        code += f", commit {made.commit[:10]}" + " with edits" * made.commit.endswith("-dirty")
    if result.external:
        return f"scored by {code}"
    return f"{code}, {made.device}, {made.precision}, {made.processes} process" + "es" * (made.processes > 1)
