"""The leaderboard: runs are read and verified, ranked into a `Board`, and written in one of four forms."""

from collections.abc import Iterable
from pathlib import Path

from mgcrs_data.bench.board.documents import as_csv, as_html, as_latex, as_markdown
from mgcrs_data.bench.board.model import Board
from mgcrs_data.bench.board.ranking import build_board
from mgcrs_data.errors import UsageError
from mgcrs_data.output import StrPath, whole_file

__all__ = ["Board", "build_board", "write_board"]

_FORMS = {".html": as_html, ".htm": as_html, ".md": as_markdown, ".csv": as_csv, ".tex": as_latex}


def write_board(runs: Iterable[StrPath], output: StrPath, title: str = "Leaderboard") -> Board:
    """Rank runs, or folders of runs, and write the board in the form that the file's name asks for."""
    if (form := _FORMS.get(Path(output).suffix.lower())) is None:
        raise UsageError(f"{output}: a board's file ends in .html, .md, .csv or .tex")
    board = build_board(runs, title)
    with whole_file(output) as file:
        file.write(form(board))
    return board
