"""Moving open work: from one who skipped an item or has left, and to one who joins."""

import logging
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from mgcrs_data.annotate.ledger.folder import sole_writer
from mgcrs_data.annotate.ledger.store import Ledger
from mgcrs_data.annotate.ledger.votes import Votes
from mgcrs_data.annotate.ledger_schema import Item, Round
from mgcrs_data.annotate.server.sync import Sent, fetch_if_up, send
from mgcrs_data.annotate.server.team import Team
from mgcrs_data.errors import MgcrsError, UsageError
from mgcrs_data.output import StrPath

_log = logging.getLogger(__name__)


class _Stretch(NamedTuple):
    """Consecutive turns that one person has yet to label, and who else may be given them."""

    holder: str
    vacant: bool
    takers: list[str]
    keys: list[str]


def push(folder: StrPath) -> list[Sent]:
    """Send whatever is planned and not yet on the servers, and pass on what was skipped."""
    ledger = Ledger.existing(folder)
    with sole_writer(folder):
        team, votes = Team.load(folder), Votes(ledger)
        for round in list(ledger.rounds.values()):
            _hand_over(ledger, round, votes, team, team.active)
        return send(ledger, list(ledger.rounds.values()))


def reassign(folder: StrPath, *, leaving: Sequence[str] = (), to: Sequence[str] = ()) -> list[Sent]:
    """Give the open work of those `leaving` to the people in `to`, or else to everyone.

    If nobody leaves, the people in `to` take over from the others until all have as much left to do.
    """
    ledger = Ledger.existing(folder)
    with sole_writer(folder):
        team = Team.load(folder)
        leaving, to = ([team.annotator(name).name for name in names] for names in (leaving, to))
        if not (leaving or to) or set(leaving) & set(to):
            raise UsageError("name who leaves with --from, who takes work over with --to, or one of each")
        for one in team.annotators:
            one.left = one.name in leaving or (one.left and one.name not in to)
        if not team.active:
            raise UsageError(
                "nobody would be left; first add someone with: mgcrs annotate serve --annotators"
            )
        fetch_if_up(ledger, "what was done there since the last pull is given out again")
        team.save(folder)
        votes = Votes(ledger)
        for round in list(ledger.rounds.values()):
            _hand_over(ledger, round, votes, team, to or team.active, even_out=not leaving)
        return send(ledger, list(ledger.rounds.values()))


def follow_up(ledger: Ledger, votes: Votes, team: Team, replanned: Collection[str] = ()) -> None:
    """Pass on what was skipped, return what is invalid, and send the rounds that were `replanned`."""
    rounds = [
        round
        for round in list(ledger.rounds.values())
        if _hand_over(ledger, round, votes, team, team.active)
        or round.name in replanned
        or any(votes.invalid(round.name, item, name) for item in round.items for name in item.assignees)
    ]
    try:
        for sent in send(ledger, rounds) if rounds else ():
            if sent.new or (sent.tasks and sent.round in replanned):
                share = f"{sent.tasks:,} tasks of {sent.round} ({sent.new:,} new)"
                _log.info(f"{sent.annotator} has {share} at {sent.url}")
    except MgcrsError as error:
        _log.warning(f"{error}\nthe tasks are planned; send them with: mgcrs annotate push {ledger.folder}")


def _hand_over(
    ledger: Ledger, round: Round, votes: Votes, team: Team, takers: Sequence[str], even_out: bool = False
) -> bool:
    """Move open tasks, a dialogue at a time and from the end of each queue. Returns whether any moved."""
    items = {item.key: item for item in round.items}
    load = Counter(name for item in round.items if not item.gold for name in votes.awaited(round.name, item))
    moved, stuck = set(), 0
    for holder, vacant, able, keys in reversed(_stretches(round, votes, team.leavers, takers)):
        free = [name for name in able if all(name not in items[key].assignees for key in keys)]
        if not free:
            stuck += len(keys) * vacant
            continue
        taker = min(free, key=load.__getitem__)
        count = len(keys) if vacant else even_out * (load[holder] - load[taker]) // 2
        for key in keys[::-1][: max(count, 0)]:
            others = (taker if name == holder else name for name in items[key].assignees)
            items[key] = replace(items[key].given_to(others), named=False)
            load.update({holder: -1, taker: 1})
            moved.add(taker)
    if stuck:
        _log.warning(
            f"{stuck:,} tasks of {round.name} were skipped or left, and nobody else can take them; "
            f"add someone with: mgcrs annotate serve {ledger.folder} --annotators NAME"
        )
    if moved:
        round.items = [i.given_to([*i.assignees, *sorted(moved)]) if i.gold else i for i in items.values()]
        ledger.save(round)
    return bool(moved)


def _stretches(round: Round, votes: Votes, leavers: Collection[str], takers: Sequence[str]) -> list[_Stretch]:
    stretches, ends = [], dict[tuple[str, str], _Stretch]()
    for item in (item for item in round.items if not item.gold):
        for holder in (name for name in item.assignees if not votes.labelled(round.name, item, name)):
            vacant = holder in leavers or votes.skipped(round.name, item, holder)
            able = [name for name in takers if _may_take(round, item, name, votes)]
            stretch = ends.pop((holder, item.follows), None)
            if not stretch or (stretch.vacant, stretch.takers) != (vacant, able):
                stretches.append(stretch := _Stretch(holder, vacant, able, []))
            stretch.keys.append(item.key)
            ends[holder, item.key] = stretch
    return stretches


def _may_take(round: Round, item: Item, name: str, votes: Votes) -> bool:
    """Nobody answers an item twice, and no party to a tie is handed it."""
    answered = any(votes.labelled(own, item, name) for own in (round.name, round.form))
    return not (name in item.assignees or answered or votes.skipped(round.name, item, name))
