"""Settling a round: by its votes, and where these tie, by one more person's answer."""

import logging
from collections import Counter
from typing import NamedTuple

from msgspec.structs import replace

from mgcrs_data.annotate import forms
from mgcrs_data.annotate.fields import common_part
from mgcrs_data.annotate.ledger.store import Ledger
from mgcrs_data.annotate.ledger.votes import Votes
from mgcrs_data.annotate.ledger_schema import Answer, Entry, Item, Round
from mgcrs_data.annotate.merging.aggregation import Method, Tie, aggregate
from mgcrs_data.annotate.server.team import Team

_log = logging.getLogger(__name__)


class Settled(NamedTuple):
    """`provisional` counts the `answers` that rest on fewer labels than were asked for."""

    answers: list[tuple[Item, Answer]]
    ties: list[tuple[Item, Tie]]
    provisional: int = 0


def settle(
    ledger: Ledger, round: Round, votes: Votes, method: Method, team: Team, adjudicator: str | None
) -> Settled:
    """An adjudicator's answer is final. A tie is none while an answer is to come that may break it."""
    rulings = _rulings(ledger.round(round.form, round.language, adjudication=True), votes, adjudicator)
    voted = [item for item in round.items if votes.labels(round.name, item)]
    ballots = [votes.answers(round.name, item) for item in voted]
    answers, ties, provisional = [], [], 0
    for item, ballot, result in zip(voted, ballots, aggregate(ballots, method), strict=True):
        if not item.subjects:
            continue
        awaited = set(votes.awaited(round.name, item)).difference(team.leavers)
        if item.key in rulings:
            answers.append((item, _final(rulings[item.key], result)))
        elif isinstance(result, Answer):
            answers.append((item, result))
            # Gold goes to everyone, so nobody is left to take it from one who skips it.
            provisional += bool(awaited) if item.gold else len(ballot) < len(item.assignees)
        elif not awaited:
            ties.append((item, result))
    return Settled(answers, ties, provisional)


def _rulings(again: Round, votes: Votes, adjudicator: str | None) -> dict[str, Entry]:
    """Format 1 gave ties to their parties, and did not record who was named. Naming another asks again."""
    rulings, by_parties = {}, 0
    for tie in again.items:
        if ruling := max(votes.rulings(again, tie), key=lambda entry: entry.updated_at, default=None):
            is_party = not tie.named and ruling.annotator in votes.labels(again.form, tie)
            if not is_party or adjudicator in (None, ruling.annotator):
                rulings[tie.key] = ruling
            by_parties += is_party and not adjudicator
    if by_parties:
        _log.warning(
            f"{by_parties:,} ties of {again.form} were settled by one of their parties; "
            "--adjudicator NAME asks someone else"
        )
    return rulings


def _final(ruling: Entry, voted: Answer | Tie) -> Answer:
    """An adjudicator whose form opened empty did not reject what the votes had settled."""
    assert ruling.answer
    if not ruling.answer.acts or forms.showed_agreement(ruling):
        return ruling.answer
    versions = voted.versions if isinstance(voted, Tie) else (voted,)
    agreed, (main, *further) = common_part(versions), ruling.answer.acts
    if main.topic in {version.acts[0].topic for version in versions}:
        main = replace(main, attributes=tuple(dict.fromkeys(main.attributes + agreed.acts[0].attributes)))
    own = {(act.type, act.topic) for act in ruling.answer.acts}
    further += [act for act in agreed.acts[1:] if (act.type, act.topic) not in own]
    return Answer((main, *further), tuple(dict.fromkeys(ruling.answer.profile + agreed.profile)))


def plan_adjudication(
    ledger: Ledger, round: Round, settled: Settled, votes: Votes, team: Team, adjudicator: str | None
) -> list[Item]:
    """Give each tie to the adjudicator, or else to one of the team who is no party to it, if there is one.

    It is taken from whoever had it, and so is what is tied no longer. Returns the ties as they are asked.
    """
    again = ledger.round(round.form, round.language, adjudication=True)
    earlier = {item.key: item for item in again.items}
    items = {key: item if votes.rulings(again, item) else item.given_to([]) for key, item in earlier.items()}
    load = Counter(name for item in again.items for name in item.assignees)
    for item, tie in settled.ties:
        asked = earlier.get(item.key) or Item(item.key, "", item.subjects, item.candidates)
        if not asked.versions:
            html = item.html + forms.ties.notice(tie.versions, round.language)
            asked = replace(asked, html=html, attributes=item.attributes, versions=tie.versions)
        able = [name for name in team.active if not votes.skipped(again.name, asked, name)]
        neutral = [name for name in able if name not in votes.labels(round.name, item)]
        if adjudicator in able:
            asked = replace(asked.given_to([adjudicator]), named=True)
        elif set(asked.assignees).isdisjoint(able if asked.named else neutral):
            # One who skipped the item has said that they cannot judge it.
            neutral.sort(key=lambda name: (votes.skipped(round.name, item, name), load[name]))
            asked = replace(asked.given_to(neutral[:1]), named=False)
            load.update(asked.assignees)
        items[item.key] = asked
    if list(items.values()) != again.items:
        again.items = list(items.values())
        ledger.save(again)
    return [items[item.key] for item, _ in settled.ties]
