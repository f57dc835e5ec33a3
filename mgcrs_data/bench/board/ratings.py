"""Human ratings as sections of a group."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from typing import get_args

from mgcrs_data.bench.board.labels import LABELS
from mgcrs_data.bench.board.model import Column, Entry, Section
from mgcrs_data.bench.board.reading import Run
from mgcrs_data.bench.board.sections import best_first, ranked_cells
from mgcrs_data.errors import DataError
from mgcrs_data.ratings import BEST, CRITERIA, RatedTask, Rating, estimate_ratings, read_ratings

_HEADLINE = "appropriateness"
_log = logging.getLogger(__name__)


def rating_sections(entries: Mapping[Entry, Sequence[Run]]) -> Iterator[Section]:
    """A section for each kind of output that people rated."""
    stored = {entry: [_ratings(run) for run in runs] for entry, runs in entries.items() if not entry.flag}
    for task in get_args(RatedTask):
        rated: dict[Entry, list[list[Rating]]] = {}
        for entry, runs in stored.items():
            for ratings in runs:
                if own := [rating for rating in ratings if rating.task == task]:
                    rated.setdefault(entry, []).append(own)
        if rated:
            yield _section(task, rated)


def _ratings(run: Run) -> list[Rating]:
    try:
        return read_ratings(run.folder)
    except DataError as error:
        _log.warning(f"the ratings of {run.folder} are left out: {error}")
        return []


def _section(task: RatedTask, rated: Mapping[Entry, Sequence[list[Rating]]]) -> Section:
    estimates = {entry: [estimate_ratings(ratings) for ratings in runs] for entry, runs in rated.items()}
    everything = [ratings for runs in rated.values() for ratings in runs]
    columns: dict[str, Column] = {}
    for name in CRITERIA:
        covered = {frozenset(r.dialogue for r in ratings if r.criterion == name) for ratings in everything}
        if covered := covered - {frozenset()}:
            own = {entry: [run[name] for run in runs if name in run] for entry, runs in estimates.items()}
            # A paired test needs the same dialogues, and chats or half-done studies do not have them.
            columns[name] = Column(name, ranked_cells(own, ranked=len(covered) == 1))
    headline = columns.get(_HEADLINE) or next(iter(columns.values()))
    return Section(
        f"rated-{task}",
        LABELS.ratings[task],
        len({rating.dialogue for ratings in everything for rating in ratings}),
        best_first(list(rated), [headline]),
        list(columns.values()),
        headline,
        unit="dialogues",
        best=BEST,
    )
