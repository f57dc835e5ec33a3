"""Runs, suites, results and the board."""

from mgcrs_data.bench.board import Board, build_board, write_board
from mgcrs_data.bench.comparing import Comparison, compare
from mgcrs_data.bench.external import examples, score_file
from mgcrs_data.bench.folder import read_answers, read_predictions, read_result, read_test
from mgcrs_data.bench.predictions import Prediction
from mgcrs_data.bench.result import Result, Scores, TaskScores
from mgcrs_data.bench.running import run
from mgcrs_data.bench.scoring import Answer, score
from mgcrs_data.bench.suite_running import Outcome, run_suite
from mgcrs_data.bench.suites import Suite, load_suite

__all__ = [
    "Answer",
    "Board",
    "Comparison",
    "Outcome",
    "Prediction",
    "Result",
    "Scores",
    "Suite",
    "TaskScores",
    "build_board",
    "compare",
    "examples",
    "load_suite",
    "read_answers",
    "read_predictions",
    "read_result",
    "read_test",
    "run",
    "run_suite",
    "score",
    "score_file",
    "write_board",
]
