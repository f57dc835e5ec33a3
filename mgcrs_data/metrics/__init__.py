"""Scoring functions. They know lists of outputs and of gold answers, and nothing of corpora or models."""

from mgcrs_data.metrics.bootstrap import Difference, Estimate, Score, difference, estimate, mean_over_seeds
from mgcrs_data.metrics.lines import TextScores, score_text
from mgcrs_data.metrics.protocols import PROTOCOLS, SCORER_VERSION, Protocol, get_protocol
from mgcrs_data.metrics.tally import Tally
from mgcrs_data.metrics.tokens import tokenize

__all__ = [
    "PROTOCOLS",
    "SCORER_VERSION",
    "Difference",
    "Estimate",
    "Protocol",
    "Score",
    "Tally",
    "TextScores",
    "difference",
    "estimate",
    "get_protocol",
    "mean_over_seeds",
    "score_text",
    "tokenize",
]
