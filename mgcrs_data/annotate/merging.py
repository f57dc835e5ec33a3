"""From the ledger to results: a labelled corpus, the dialogues to revise, a graph's accuracy and ratings."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from msgspec import Struct

from mgcrs_data.annotate import origins
from mgcrs_data.annotate.adjudication import Settled, plan_adjudication, settle
from mgcrs_data.annotate.aggregation import Method
from mgcrs_data.annotate.exchange import send
from mgcrs_data.annotate.labelling import labelled
from mgcrs_data.annotate.ledger import Ledger
from mgcrs_data.annotate.rating import SystemRatings, publish_ratings
from mgcrs_data.annotate.records import FormName, Item, round_name
from mgcrs_data.annotate.statistics.proportion import wilson
from mgcrs_data.annotate.stored import sole_writer
from mgcrs_data.annotate.team import Team, team_file
from mgcrs_data.annotate.votes import Votes
from mgcrs_data.corpus import Corpus
from mgcrs_data.errors import DataError, MgcrsError, UsageError
from mgcrs_data.files import refuse_overwrite, write_csv
from mgcrs_data.metrics import Score
from mgcrs_data.output import StrPath, whole_file

_VOTED: tuple[FormName, ...] = ("acts", "quality", "triples")
# The reviews that list what got a 0: the file, and the columns that say what it was.
_LISTS = {
    "quality": ("revise.csv", ["dialogue"]),
    "triples": ("wrong-triples.csv", ["domain", "subject", "relation", "object"]),
}
_log = logging.getLogger(__name__)


class Rejected(Struct, frozen=True):
    """A dialogue's id or a triple that got a 0, and everyone's comments on it."""

    subject: tuple[str, ...]
    comments: list[str]


class Outcome(Struct, frozen=True, omit_defaults=True):
    """Each item is settled, tied, or open: nobody has labelled it, or an answer to come may break its tie.

    The reviews also have the share of 1s among the settled items, and those that got a 0, which `file` lists.
    """

    items: int
    settled: int
    tied: int
    open: int
    share: Score | None = None
    rejected: list[Rejected] = []
    file: str | None = None


class Merged(Struct, frozen=True):
    """`corpus` is None if neither acts nor quality were pushed."""

    corpus: Corpus | None
    outcomes: dict[FormName, Outcome]
    ratings: list[SystemRatings]


def merge(
    folder: StrPath,
    output: StrPath | None = None,
    *,
    method: Method = "majority",
    adjudicator: str | None = None,
    as_pushed: bool = False,
) -> Merged:
    """Settle every round from the ledger alone. Ties go to the servers now, or else with the next push."""
    if method not in get_args(Method):
        raise UsageError(f"{method!r} is not a method; the methods are {', '.join(get_args(Method))}")
    ledger = Ledger.existing(folder)
    names = Team.load(folder).names if adjudicator or team_file(folder).exists() else []
    if adjudicator and adjudicator not in names:
        raise UsageError(f"{adjudicator} is not one of the annotators; `mgcrs annotate serve` adds one")
    with sole_writer(folder):
        if not any(entry.state == "label" for entry in ledger.entries()):
            raise DataError(f"the ledger has no labels yet; fetch them with: mgcrs annotate pull {folder}")
        votes = Votes(ledger)
        settled = {
            form: settle(ledger.rounds[form], votes, method) for form in _VOTED if form in ledger.rounds
        }
        corpus = _corpus(ledger, votes, settled, output, as_pushed)
        outcomes = {form: _outcome(ledger, votes, form, own) for form, own in settled.items()}
        ratings = publish_ratings(ledger, votes)
        for form, own in settled.items():
            plan_adjudication(
                ledger, ledger.rounds[form], own.ties, votes, [adjudicator] if adjudicator else names
            )
        if names and any(own.ties for own in settled.values()):
            _send_ties(ledger)
    return Merged(corpus, outcomes, ratings)


def _corpus(
    ledger: Ledger, votes: Votes, settled: dict[FormName, Settled], output: StrPath | None, as_pushed: bool
) -> Corpus | None:
    # Of a dialogue that was pushed for both, the version that the acts belong to comes last, and wins.
    pushed = dict.fromkeys(
        o for form in ("quality", "acts") if form in settled for o in ledger.rounds[form].origins
    )
    if not pushed:
        if output:
            _log.warning(f"{output} is not written: only acts and quality make a corpus")
        return None
    if output:
        inputs = [Corpus.file_of(o.path) for round in ledger.rounds.values() for o in round.origins if o.path]
        refuse_overwrite(
            output,
            [
                *inputs,
                *ledger.home.iterdir(),
                *ledger.folder.glob("servers/*.json"),
                *ledger.folder.glob("servers/*/*"),
            ],
        )
    none = Settled([], [], [])
    reviews = {
        item.subjects[0].dialogue: {**answer.scores, "comments": _comments(votes, "quality", item)}
        for item, answer in settled.get("quality", none).answers
    }
    corpora = [origins.current(ledger, origin, as_pushed) for origin in pushed]
    corpus = labelled(corpora, settled.get("acts", none).answers, reviews)
    if output:
        corpus.save(output)
    return corpus


def _outcome(ledger: Ledger, votes: Votes, form: FormName, settled: Settled) -> Outcome:
    items = sum(bool(item.subjects) for item in ledger.rounds[form].items)
    counts = items, len(settled.answers), len(settled.ties), items - len(settled.answers) - len(settled.ties)
    if form not in _LISTS or not settled.answers:
        return Outcome(*counts)
    zeros = [item for item, answer in settled.answers if not any(answer.scores.values())]
    rejected = [
        Rejected(i.subjects[0].triple or (i.subjects[0].dialogue,), _comments(votes, form, i)) for i in zeros
    ]
    rejected.sort(key=lambda one: one.subject)
    name, columns = _LISTS[form]
    _write_list(ledger.folder / name, columns, rejected)
    share = wilson(len(settled.answers) - len(zeros), len(settled.answers))
    return Outcome(*counts, share, rejected, str(ledger.folder / name))


def _comments(votes: Votes, form: FormName, item: Item) -> list[str]:
    entries = (e for again in (False, True) for e in votes.labels(round_name(form, again), item).values())
    return [entry.answer.comment for entry in entries if entry.answer and entry.answer.comment]


def _write_list(path: Path, columns: Sequence[str], rejected: Sequence[Rejected]) -> None:
    with whole_file(path) as file:
        write_csv(file, [*columns, "comments"], ([*one.subject, "\n".join(one.comments)] for one in rejected))


def _send_ties(ledger: Ledger) -> None:
    try:
        for sent in send(ledger, [round for round in ledger.rounds.values() if round.adjudication]):
            _log.info(f"{sent.annotator} adjudicates {sent.tasks:,} ties ({sent.new:,} new) at {sent.url}")
    except MgcrsError as error:
        _log.warning(f"{error}\nthe ties are planned; send them with: mgcrs annotate push {ledger.folder}")
