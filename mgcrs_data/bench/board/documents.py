"""A board as HTML, Markdown, CSV and LaTeX. Each form escapes every value in its own way."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from io import BytesIO
from typing import Any

import jinja2

from mgcrs_data import __version__
from mgcrs_data.bench.board.labels import LABELS
from mgcrs_data.bench.board.model import Board, Entry
from mgcrs_data.files import write_csv
from mgcrs_data.metrics.bootstrap import RESAMPLES

_CSV_HEADER = [
    "group",
    "signature",
    "oracle",
    "system",
    "model",
    "backbone",
    "pretraining",
    "seeds",
    "task",
    "n",
    "metric",
    "value",
    "spread",
    "low",
    "high",
    "mark",
    "p_against_leader",
    "unparsed",
    "train_seconds",
    "predict_seconds",
    "self_reported",
    "flag",
]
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
    return _render("board.html", board, autoescape=True)


def as_markdown(board: Board) -> bytes:
    def escape(text: str) -> str:
        plain = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", plain)

    return _render("board.md", board, finalize=partial(_one_line, escape))


def as_latex(board: Board) -> bytes:
    escape = partial(_one_line, lambda text: text.translate(str.maketrans(_LATEX)))
    # Braces and percent signs are LaTeX's own.
    marks = {"block_start_string": "<%", "block_end_string": "%>", "comment_start_string": "<#"}
    marks |= {"variable_start_string": "<<", "variable_end_string": ">>", "comment_end_string": "#>"}
    return _render("board.tex", board, finalize=escape, **marks)


def as_csv(board: Board) -> bytes:
    """One row per entry, task and metric. It holds measured figures only."""
    rows = (["" if cell is None else str(cell) for cell in row] for row in _csv_rows(board))
    write_csv(sink := BytesIO(), _CSV_HEADER, rows)
    return sink.getvalue()


def _csv_rows(board: Board) -> Iterator[list[object]]:
    for group in board.groups:
        for section in group.sections:
            for entry in section.entries:
                result, seeds = entry.result, " ".join(map(str, entry.seeds))
                who = [group.title, group.signature, group.oracle, entry.name, result.model, result.backbone]
                times = [entry.seconds("train"), entry.seconds("predict")]
                for column in section.columns:
                    if cell := column.cells.get(entry):
                        yield [
                            *(*who, entry.pretraining, seeds, section.name, section.n, column.metric),
                            *(
                                cell.score.value,
                                cell.spread,
                                cell.score.low,
                                cell.score.high,
                                cell.mark,
                                cell.p,
                            ),
                            *(
                                section.unparsed.get(entry),
                                *times,
                                result.external,
                                entry.flag and entry.flag.kind,
                            ),
                        ]


def _render(template: str, board: Board, **options: Any) -> bytes:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("mgcrs_data.bench.board"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **options,
    )
    environment.filters |= {"figure": _figure, "duration": _duration, "count": "{:,}".format, "notes": _notes}
    environment.globals |= {"board": board, "labels": LABELS, "version": __version__, "resamples": RESAMPLES}
    return environment.get_template(template).render().encode(errors="replace")


def _one_line(escape: Callable[[str], str], value: object) -> str:
    return escape("".join(character if character.isprintable() else " " for character in str(value)))


def _figure(value: float) -> str:
    return f"{value:.3f}" if value < 10 else f"{value:.1f}" if value < 1e5 else f"{value:.1e}"


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    if seconds < 90:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.1f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def _notes(entry: Entry) -> list[str]:
    """What belongs to an entry and not to its signature."""
    seeds = ("seeds " if len(entry.seeds) > 1 else "seed ") + ", ".join(map(str, entry.seeds))
    pretraining = entry.pretraining and f"pre-trained on {entry.pretraining}"
    notes = [entry.result.backbone, pretraining, seeds, "self-reported" if entry.result.external else None]
    return [note for note in notes if note and note not in entry.variant]
