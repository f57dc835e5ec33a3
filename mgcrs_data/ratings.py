"""Human ratings of a run, as `annotate` leaves them in its folder and the board reads them."""

from hashlib import file_digest
from pathlib import Path
from typing import Annotated, Literal, get_args

import msgspec
import numpy as np
from msgspec import Meta, Struct

from mgcrs_data.errors import DataError
from mgcrs_data.metrics import Estimate, Tally, estimate
from mgcrs_data.metrics.tally import mean
from mgcrs_data.output import StrPath, atomic_write
from mgcrs_data.versions import Versioned, decode_stored

FORMAT_VERSION = 1
BEST = 2
RatedTask = Literal["response", "nlg", "chat"]
Criterion = Literal["fluency", "appropriateness", "informativeness", "proactivity", "coherence"]
CRITERIA: tuple[Criterion, ...] = get_args(Criterion)
_FOLDER = "ratings"


class Rating(Struct, frozen=True, gc=False):
    """One person's score from 0 to 2. Coherence is of a whole dialogue, and has no turn."""

    task: RatedTask
    dialogue: str
    turn: int | None
    criterion: Criterion
    score: Annotated[int, Meta(ge=0, le=BEST)]


class _File(Versioned):
    predictions: str
    ratings: list[Rating]


def predictions_digest(run: StrPath) -> str | None:
    """What ties ratings to a run: a folder may be deleted, and its name given to another."""
    if not (path := Path(run) / "predictions.jsonl").is_file():
        return None
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def write_ratings(run: StrPath, study: str, predictions: str, ratings: list[Rating]) -> None:
    """Each study has a file of its own, so that none replaces another's ratings."""
    with atomic_write(Path(run) / _FOLDER / f"{study}.json") as file:
        file.write(msgspec.json.encode(_File(FORMAT_VERSION, predictions, ratings)))


def read_ratings(run: StrPath) -> list[Rating]:
    """The ratings of every study of a run."""
    ratings = []
    for path in sorted((Path(run) / _FOLDER).glob("[!.]*.json")):
        stored = decode_stored(path.read_bytes(), _File, FORMAT_VERSION, path)
        if stored.predictions != predictions_digest(run):
            raise DataError(f"{path} rates other predictions than those of this run")
        ratings += stored.ratings
    return ratings


def estimate_ratings(ratings: list[Rating]) -> dict[str, Estimate]:
    """Each criterion's mean over what was rated, each thing once, with a bootstrap over dialogues."""
    scores: dict[tuple[str, int | None, Criterion], list[int]] = {}
    for rating in ratings:
        scores.setdefault((rating.dialogue, rating.turn, rating.criterion), []).append(rating.score)
    _, dialogues = np.unique([dialogue for dialogue, _, _ in scores], return_inverse=True)
    means, asked = [sum(own) / len(own) for own in scores.values()], np.array([key[2] for key in scores])
    estimates: dict[str, Estimate] = {}
    for criterion in CRITERIA:
        if criterion in asked:
            tally: Tally = {criterion: mean(means)}
            estimates |= estimate(tally, dialogues, asked == criterion)
    return estimates
