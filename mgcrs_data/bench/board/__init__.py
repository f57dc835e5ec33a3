"""The leaderboard: runs are read and verified, ranked into a `Board`, and written in one of four forms."""

from collections.abc import Iterable
from pathlib import Path

from mgcrs_data.bench.board.documents import FORMS
from mgcrs_data.bench.board.model import Board
from mgcrs_data.bench.board.ranking import build_board
from mgcrs_data.errors import UsageError
from mgcrs_data.output import StrPath, atomic_write, check_output

__all__ = ["Board", "build_board", "write_board"]


def write_board(runs: Iterable[StrPath], output: StrPath, title: str = "Leaderboard") -> Board:
    """Rank runs, or folders of runs, and write the board in the form that the file's name asks for."""
    if (form := FORMS.get(Path(output).suffix.lower())) is None:
        raise UsageError(f"{output}: a board's file ends in .html, .md, .csv or .tex")
    check_output(output, form.kind)
    board = build_board(runs, title)
    with atomic_write(output, form.kind) as file:
        file.write(form.render(board))
    return board
