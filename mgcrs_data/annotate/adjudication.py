"""Settling a round: by its votes, and where these tie, by one more person's answer."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from mgcrs_data.annotate.aggregation import Method, aggregate
from mgcrs_data.annotate.forms import display
from mgcrs_data.annotate.ledger import Ledger
from mgcrs_data.annotate.records import Answer, Item, Round, round_name
from mgcrs_data.annotate.votes import Votes


class Settled(NamedTuple):
    """`awaited` items are tied so far, and someone has yet to answer them."""

    answers: list[tuple[Item, Answer]]
    ties: list[Item]
    awaited: list[Item]


def settle(round: Round, votes: Votes, method: Method) -> Settled:
    """An adjudicator's answer is final; if several gave one, the latest."""
    settled, again = Settled([], [], []), round_name(round.form, adjudication=True)
    voted = [item for item in round.items if votes.labels(round.name, item)]
    ballots = [{n: e.answer for n, e in votes.labels(round.name, item).items() if e.answer} for item in voted]
    for item, answer in zip(voted, aggregate(ballots, method), strict=True):
        if rulings := votes.labels(again, item):
            answer = max(rulings.values(), key=lambda entry: entry.updated_at).answer
        if not item.subjects:
            continue
        if answer:
            settled.answers.append((item, answer))
        else:
            (settled.awaited if votes.awaited(round.name, item) else settled.ties).append(item)
    return settled


def plan_adjudication(
    ledger: Ledger, round: Round, ties: Sequence[Item], votes: Votes, names: Sequence[str]
) -> None:
    """Give each tie to one of `names`, if possible to one who has not seen it. A skipped one moves on."""
    again = ledger.round(round.form, round.language, adjudication=True)
    items = {item.key: item for item in again.items}
    load = Counter(name for item in again.items for name in item.assignees)
    for tie in ties:
        labels = votes.labels(round.name, tie)
        dispute = display.disagreement(
            (entry.answer for entry in labels.values() if entry.answer), round.language
        )
        item = items.get(tie.key) or Item(tie.key, tie.html + dispute, tie.subjects, tie.candidates)
        in_hand = votes.awaited(again.name, item) and not set(item.assignees).isdisjoint(names)
        if not in_hand and (free := [name for name in names if name not in item.assignees]):
            name = min(free, key=lambda name: (name in labels, load[name]))
            load[name] += 1
            items[tie.key] = replace(item, assignees=(*item.assignees, name))
    if list(items.values()) != again.items:
        again.items = list(items.values())
        ledger.save(again)
