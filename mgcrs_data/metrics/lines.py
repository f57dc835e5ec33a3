"""Scoring replies that come without their dialogues."""

from collections.abc import Sequence
from hashlib import sha256

import numpy as np
from msgspec import Struct, json

from mgcrs_data.errors import DataError
from mgcrs_data.metrics.bootstrap import Score, estimate
from mgcrs_data.metrics.protocols import SCORER_VERSION, get_protocol
from mgcrs_data.metrics.text import replies

HASH_LENGTH = 12


class TextScores(Struct, frozen=True):
    signature: str
    n: int
    metrics: dict[str, Score]


def score_text(outputs: Sequence[str], references: Sequence[str], protocol: str = "standard") -> TextScores:
    """Score each output against the reference at its position. The intervals resample single replies."""
    rules = get_protocol(protocol)
    if len(outputs) != len(references):
        raise DataError(
            f"there are {len(outputs):,} outputs for {len(references):,} references; "
            "each reference needs one output, on the same line, even if that is empty"
        )
    if not any(map(str.strip, references)):
        raise DataError("there are no references to score against")
    estimates = estimate(replies(outputs, references, rules), np.arange(len(outputs)))
    test = sha256(json.encode(sorted(references))).hexdigest()[:HASH_LENGTH]
    scores = {name: one.score() for name, one in estimates.items()}
    return TextScores(
        f"protocol:{protocol}|test:{test}|resampled:lines|v:{SCORER_VERSION}", len(outputs), scores
    )
