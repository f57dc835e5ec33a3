"""Scoring replies that come without their dialogues."""

from collections.abc import Sequence
from hashlib import sha256

import numpy as np
from msgspec import Struct, json

from mgcrs_data.errors import DataError
from mgcrs_data.metrics.bootstrap import Score, estimate
from mgcrs_data.metrics.protocols import SCORER_VERSION, get_protocol
from mgcrs_data.metrics.text import replies
from mgcrs_data.output import StrPath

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
    signature = f"protocol:{protocol}|test:{test}|resampled:lines|v:{SCORER_VERSION}"
    return TextScores(signature, len(outputs), scores)


def score_text_files(
    outputs: StrPath, references: StrPath, protocol: str = "standard", encoding: str | None = None
) -> TextScores:
    """`score_text` of two files with one reply a line. A blank line of `outputs` is an empty reply."""
    # Imported here so that a model that only tokenizes does not pay for the readers.
    from mgcrs_data.files import InputFile, read_text

    # Not `splitlines`: a reply may hold U+2028 and other characters at which that cuts.
    ours, theirs = (
        read_text(InputFile.at(path, encoding)).removesuffix("\n").split("\n")
        for path in (outputs, references)
    )
    while theirs and not theirs[-1].strip() and not "".join(ours[len(theirs) - 1 :]).strip():
        theirs.pop()
    if not "".join(ours[len(theirs) :]).strip():
        del ours[len(theirs) :]
    return score_text(ours, theirs, protocol)
