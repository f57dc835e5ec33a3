"""How far each annotator is, and how they work."""

from collections import Counter
from collections.abc import Sequence
from statistics import median

from msgspec import Struct, structs

from mgcrs_data.annotate.fields import fields_of
from mgcrs_data.annotate.ledger.folder import sole_writer
from mgcrs_data.annotate.ledger.store import Ledger
from mgcrs_data.annotate.ledger.votes import Votes
from mgcrs_data.annotate.ledger_schema import Answer, Entry, Round
from mgcrs_data.annotate.server.sync import fetch_if_up
from mgcrs_data.annotate.server.team import Team
from mgcrs_data.output import StrPath

# Gold is judged on the main act. Profile entries are free text, and many corpora have none.
_UNGRADED = {"further_acts", "profile"}


class Work(Struct, frozen=True, kw_only=True):
    """`seconds_per_item` is a median. The shares are of the `gold` and `suggested` items done."""

    tasks: int
    done: int
    skipped: int
    drafts: int
    invalid: int
    seconds_per_item: float | None
    gold: int
    gold_accuracy: float | None
    suggested: int
    accepted_unchanged: float | None


class AnnotatorStatus(Work, frozen=True, kw_only=True):
    """One person's work in all, and by round. Someone who labels without being enrolled has no `url`."""

    name: str
    url: str | None
    rounds: dict[str, Work]


class Status(Struct, frozen=True):
    """`current` is false if a server could not be asked, so that its figures are those of the last pull."""

    annotators: list[AnnotatorStatus]
    current: bool


def status(folder: StrPath) -> Status:
    """Pull, and sum up the ledger."""
    team = Team.load(folder)
    with sole_writer(folder):
        ledger = Ledger(folder)
        current = fetch_if_up(ledger, "the figures are those of the last pull")
    votes, rounds = Votes(ledger), list(ledger.rounds.values())
    odd = list(votes.irregular())
    urls = {name: team.url_of(name) for name in team.names}
    people = []
    for name in dict.fromkeys([*urls, *(entry.annotator for entry in ledger.entries())]):
        by_round = {round.name: _work(name, [round], votes, odd) for round in rounds}
        busy = {key: work for key, work in by_round.items() if work.tasks or work.done}
        total = structs.asdict(_work(name, rounds, votes, odd))
        people.append(AnnotatorStatus(name=name, url=urls.get(name), rounds=busy, **total))
    return Status(people, current)


def _work(name: str, rounds: Sequence[Round], votes: Votes, odd: Sequence[Entry]) -> Work:
    labels = ((item, votes.labels(round.name, item).get(name)) for round in rounds for item in round.items)
    done = [(item, entry.answer, entry.seconds) for item, entry in labels if entry and entry.answer]
    times = [seconds for _, _, seconds in done if seconds]
    gold = [_same(answer, item.gold, _UNGRADED) for item, answer, _ in done if item.gold]
    accepted = [_same(answer, item.suggestion, set()) for item, answer, _ in done if item.suggestion]
    names = {round.name for round in rounds}
    states = Counter(entry.state for entry in odd if entry.annotator == name and entry.round in names)
    return Work(
        tasks=sum(name in item.assignees for round in rounds for item in round.items),
        done=len(done),
        skipped=states["skip"],
        drafts=states["draft"],
        invalid=states["invalid"],
        seconds_per_item=median(times) if times else None,
        gold=len(gold),
        gold_accuracy=sum(gold) / len(gold) if gold else None,
        suggested=len(accepted),
        accepted_unchanged=sum(accepted) / len(accepted) if accepted else None,
    )


def _same(first: Answer, second: Answer, ignored: set[str]) -> bool:
    theirs = fields_of(second)
    return all(value == theirs[field] for field, value in fields_of(first).items() if field not in ignored)
