"""The ratings of each system, and leaving them in its run for the board."""

import logging
from typing import cast

from msgspec import Struct

from mgcrs_data import ratings
from mgcrs_data.annotate.ledger.store import Ledger
from mgcrs_data.annotate.ledger.votes import Votes
from mgcrs_data.errors import MgcrsError
from mgcrs_data.metrics import Score
from mgcrs_data.ratings import Criterion, RatedTask, Rating

_log = logging.getLogger(__name__)


class SystemRatings(Struct, frozen=True):
    """Means from 0 to 2. `run` is the folder from which the board takes them."""

    system: str
    task: RatedTask
    dialogues: int
    metrics: dict[str, Score]
    run: str | None


def publish_ratings(ledger: Ledger, votes: Votes) -> list[SystemRatings]:
    """Every person's score counts toward a mean, so ratings have no ties."""
    if "ratings" not in ledger.rounds:
        return []
    origins = {origin.path: origin for origin in ledger.rounds["ratings"].origins}
    by_system: dict[str, list[Rating]] = {name: [] for name in origins}
    for round in (round for round in ledger.rounds.values() if round.form in ("ratings", "coherence")):
        for item in round.items:
            answers = votes.answers(round.name, item).values()
            scores = [(cast("Criterion", name), n) for one in answers for name, n in one.scores.items()]
            for subject in item.subjects:
                about = origins[subject.system].task or "chat", subject.dialogue, subject.turn
                by_system[subject.system] += [Rating(*about, *score) for score in scores]
    by_run: dict[tuple[str, str], list[Rating]] = {}
    for name, origin in origins.items():
        if origin.run and origin.predictions and by_system[name]:
            by_run.setdefault((origin.run, origin.predictions), []).extend(by_system[name])
    written = {key[0] for key, own in by_run.items() if _write(*key, ledger.rounds["ratings"].id, own)}
    return [
        SystemRatings(
            name,
            own[0].task,
            len({rating.dialogue for rating in own}),
            {criterion: found.score() for criterion, found in ratings.estimate_ratings(own).items()},
            origins[name].run if origins[name].run in written else None,
        )
        for name, own in by_system.items()
        if own
    ]


def _write(run: str, predictions: str, study: str, own: list[Rating]) -> bool:
    try:
        if ratings.predictions_digest(run) == predictions:
            ratings.write_ratings(run, study, predictions, own)
            return True
        problem = "it is gone, or has changed since it was pushed"
    except MgcrsError as error:
        problem = str(error)
    _log.warning(f"the ratings of {run} stay in the ledger and will not be on the board: {problem}")
    return False
