"""From the ledger to results: a labelled corpus, the dialogues to revise, a graph's accuracy and ratings."""

import logging
from collections.abc import Sequence
from itertools import chain
from typing import get_args

from msgspec import Struct
from msgspec.structs import replace

from mgcrs_data.annotate.ledger import pushed_corpora
from mgcrs_data.annotate.ledger.folder import sole_writer
from mgcrs_data.annotate.ledger.store import Ledger
from mgcrs_data.annotate.ledger.votes import Votes
from mgcrs_data.annotate.ledger_schema import FormName, Item, round_name
from mgcrs_data.annotate.merging.adjudication import Settled, plan_adjudication, settle
from mgcrs_data.annotate.merging.aggregation import Method
from mgcrs_data.annotate.merging.labelled_corpus import labelled
from mgcrs_data.annotate.merging.system_ratings import SystemRatings, publish_ratings
from mgcrs_data.annotate.pushing.handover import follow_up
from mgcrs_data.annotate.server.team import Team
from mgcrs_data.annotate.statistics.proportion import wilson
from mgcrs_data.corpus import Corpus
from mgcrs_data.errors import DataError, UsageError
from mgcrs_data.files import write_csv
from mgcrs_data.metrics import Score
from mgcrs_data.output import CORPUS, Kind, StrPath, atomic_write, check_output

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
    """Each item is settled, tied, or open: it has fewer labels than were asked for.

    The `provisional` ones among the open have labels that agree so far, and count in the results.
    `unassigned` ties have no adjudicator, since everyone is a party to them.
    The reviews also have the share of 1s, and the items that got a 0, which `file` lists.
    """

    items: int
    settled: int
    tied: int
    open: int
    share: Score | None = None
    rejected: list[Rejected] = []
    file: str | None = None
    provisional: int = 0
    unassigned: int = 0


class Merged(Struct, frozen=True):
    """`corpus` is None if neither acts nor quality were pushed, or several corpora and none is chosen."""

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
    corpus: StrPath | None = None,
    join: bool = False,
) -> Merged:
    """Settle every round from the ledger alone. Ties go to the servers now, or else with the next push.

    Of several corpora that were pushed, `corpus` names the one to label, or `join` makes one of them all.
    """
    if method not in get_args(Method):
        raise UsageError(f"{method!r} is not a method; the methods are {', '.join(get_args(Method))}")
    if corpus and join:
        raise UsageError("--corpus takes one corpus and --join takes all; give one of them")
    ledger = Ledger.existing(folder)
    with sole_writer(folder):
        team = Team.if_any(folder)
        if adjudicator and (adjudicator := team.annotator(adjudicator).name) not in team.active:
            raise UsageError(f"{adjudicator} has left; `mgcrs annotate reassign --to` brings them back")
        if not any(entry.state == "label" for entry in ledger.entries()):
            raise DataError(f"the ledger has no labels yet; fetch them with: mgcrs annotate pull {folder}")
        corpora = _corpora(ledger, output, as_pushed, corpus, join)
        votes, rounds = Votes(ledger), [ledger.rounds[form] for form in _VOTED if form in ledger.rounds]
        settled = {r.form: settle(ledger, r, votes, method, team, adjudicator) for r in rounds}
        result = _labelled(corpora, votes, settled) if corpora else None
        if output and result is not None:
            result.save(output)
        outcomes = {form: _outcome(ledger, votes, form, own) for form, own in settled.items()}
        ratings = publish_ratings(ledger, votes)
        if team.active:
            for round in rounds:
                ties = plan_adjudication(ledger, round, settled[round.form], votes, team, adjudicator)
                unassigned = sum(not tie.assignees for tie in ties)
                outcomes[round.form] = replace(outcomes[round.form], unassigned=unassigned)
            follow_up(ledger, votes, team, [name for name, r in ledger.rounds.items() if r.adjudication])
    return Merged(result, outcomes, ratings)


def _corpora(
    ledger: Ledger, output: StrPath | None, as_pushed: bool, chosen: StrPath | None, join: bool
) -> list[Corpus]:
    """What is to be labelled: the parts of one corpus, unless the user asks to join several."""
    if not (by_name := pushed_corpora.pushed_corpora(ledger)):
        if output:
            _log.warning(f"{output} is not written: only acts and quality make a corpus")
        return []
    if output:
        inputs = [origin.path for round in ledger.rounds.values() for origin in round.origins if origin.path]
        check_output(output, CORPUS, [*inputs, *ledger.home.iterdir()])
    names = ", ".join(by_name)
    if chosen:
        if (name := pushed_corpora.name_of(chosen)) not in by_name:
            raise UsageError(f"{chosen} was not pushed from {ledger.folder}; these were: {names}")
        by_name = {name: by_name[name]}
    if len(by_name) > 1 and not join:
        problem = (
            f"{len(by_name)} corpora were pushed from {ledger.folder}: {names}. "
            "--corpus CORPUS labels one of them, and --join makes one corpus of all"
        )
        if output:
            raise UsageError(problem)
        _log.info(problem)
        return []
    return [pushed_corpora.current(ledger, origin, as_pushed) for origin in chain(*by_name.values())]


def _labelled(corpora: Sequence[Corpus], votes: Votes, settled: dict[FormName, Settled]) -> Corpus:
    none = Settled([], [])
    reviews = {
        item.subjects[0].dialogue: {**answer.scores, "comments": _comments(votes, "quality", item)}
        for item, answer in settled.get("quality", none).answers
    }
    return labelled(corpora, settled.get("acts", none).answers, reviews)


def _outcome(ledger: Ledger, votes: Votes, form: FormName, settled: Settled) -> Outcome:
    items = sum(bool(item.subjects) for item in ledger.rounds[form].items)
    final, tied = len(settled.answers) - settled.provisional, len(settled.ties)
    outcome = Outcome(items, final, tied, items - final - tied, provisional=settled.provisional)
    if form not in _LISTS or not settled.answers:
        return outcome
    zeros = [item for item, answer in settled.answers if not any(answer.scores.values())]
    rejected = [
        Rejected(i.subjects[0].triple or (i.subjects[0].dialogue,), _comments(votes, form, i)) for i in zeros
    ]
    rejected.sort(key=lambda one: one.subject)
    name, columns = _LISTS[form]
    header = [*columns, "comments"]
    with atomic_write(ledger.folder / name, Kind.table("a list of what got a 0", header)) as file:
        write_csv(file, header, ([*one.subject, "\n".join(one.comments)] for one in rejected))
    share = wilson(len(settled.answers) - len(zeros), len(settled.answers))
    return replace(outcome, share=share, rejected=rejected, file=str(ledger.folder / name))


def _comments(votes: Votes, form: FormName, item: Item) -> list[str]:
    answers = (a for again in (False, True) for a in votes.answers(round_name(form, again), item).values())
    return [answer.comment for answer in answers if answer.comment]
