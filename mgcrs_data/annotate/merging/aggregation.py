"""From several people's answers to one, or to a tie."""

import logging
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from math import log
from typing import Literal, NamedTuple

from msgspec.structs import replace

from mgcrs_data.annotate.fields import by_field, fields_of
from mgcrs_data.annotate.ledger_schema import Answer
from mgcrs_data.annotate.statistics import dawid_skene
from mgcrs_data.corpus import Act

Method = Literal["majority", "dawid-skene"]
Ballot = Mapping[str, Answer]
# Dawid-Skene settles a split vote only at odds of 3 to 1 or better.
_CLEAR = log(3)
_OPEN_FIELDS = ("topic", "attributes", "further_acts", "profile")
_log = logging.getLogger(__name__)


class Tie(NamedTuple):
    """The answer as it would be if each voter in turn had the casting vote, without repeats."""

    versions: tuple[Answer, ...]


class _TieError(Exception):
    pass


def aggregate(ballots: Sequence[Ballot], method: Method) -> list[Answer | Tie]:
    """The answer to each item, field by field. It is a tie if any field is tied."""
    judge, answers = _Judge(ballots, method), list[Answer | Tie]()
    for number, ballot in enumerate(ballots):
        try:
            answers.append(judge.decide(number, ballot) if len(ballot) > 1 else next(iter(ballot.values())))
        except _TieError:
            answers.append(judge.tie(number, ballot))
    return answers


class _Judge:
    def __init__(self, ballots: Sequence[Ballot], method: Method) -> None:
        self._weights: dict[str, dict[str, float]] = {}
        self._beliefs: dict[str, dict[int, dict[Hashable, float]]] = {}
        self._margin = 0.5
        self._casting: str | None = None
        shared = {number: ballot for number, ballot in enumerate(ballots) if len(ballot) > 1}
        if method == "majority" or not shared:
            return
        if len({name for ballot in shared.values() for name in ballot}) < 3:
            _log.warning(
                "Dawid-Skene cannot tell which of two people is right, so their disagreements are ties"
            )
            return
        self._margin = _CLEAR
        for field, column in by_field(list(shared.values())).items():
            if field in _OPEN_FIELDS:
                self._weights[field] = dawid_skene.weights(column)
            else:
                self._beliefs[field] = dict(zip(shared, dawid_skene.posteriors(column), strict=True))

    def tie(self, item: int, ballot: Ballot) -> Tie:
        versions = {}
        for name, own in ballot.items():
            self._casting = name
            # One who chose a topic that lost has no vote to cast on its attributes.
            with suppress(_TieError):
                version = replace(self.decide(item, ballot), comment=own.comment)
                versions[tuple(fields_of(version).values()), version.comment] = version
        self._casting = None
        # In an order that does not tell who gave which.
        return Tie(tuple(sorted(versions.values(), key=repr)))

    def decide(self, item: int, ballot: Ballot) -> Answer:
        first = next(iter(ballot.values()))
        if not first.acts:
            votes = {f: {name: answer.scores[f] for name, answer in ballot.items()} for f in first.scores}
            return Answer(scores={field: self._one(field, item, own) for field, own in votes.items()})
        type_ = self._one("type", item, {name: answer.acts[0].type for name, answer in ballot.items()})
        topic = self._one("topic", item, {name: answer.acts[0].topic for name, answer in ballot.items()})
        acts = [Act(type_, topic, self._attributes(ballot, slice(1), topic), provenance="annotated")]
        further = {name: [(act.type, act.topic) for act in own.acts[1:]] for name, own in ballot.items()}
        for type_, topic in self._some("further_acts", further):
            attributes = self._attributes(ballot, slice(1, None), topic, type_)
            acts.append(Act(type_, topic, attributes, provenance="annotated"))
        profile = self._some("profile", {name: answer.profile for name, answer in ballot.items()})
        return Answer(tuple(dict.fromkeys(acts)), profile)

    def _attributes(
        self, ballot: Ballot, slots: slice, topic: str | None, type_: str | None = None
    ) -> tuple[str, ...]:
        """Only those who chose a topic have a say in its attributes."""
        votes = {
            name: act.attributes
            for name, answer in ballot.items()
            for act in answer.acts[slots]
            if act.topic == topic and type_ in (None, act.type)
        }
        return self._some("attributes", votes)

    def _some[K: Hashable](self, field: str, votes: Mapping[str, Sequence[K]]) -> tuple[K, ...]:
        """Each member of a set is voted in or out on its own."""
        proposed = dict.fromkeys(member for name in sorted(votes) for member in votes[name])
        votes_on = {member: {name: member in own for name, own in votes.items()} for member in proposed}
        return tuple(member for member in proposed if self._one(field, -1, votes_on[member]))

    def _one[K: Hashable](self, field: str, item: int, votes: Mapping[str, K]) -> K:
        support = dict.fromkeys(votes.values(), 0.0)
        if len(support) == 1:
            return next(iter(support))
        for name, value in votes.items():
            if field in self._beliefs:
                support[value] = log(max(self._beliefs[field][item][value], 1e-300))
            else:
                support[value] += self._weights[field][name] if self._weights else 1
        best, second, *_ = sorted(support, key=support.__getitem__, reverse=True)
        if support[best] - support[second] >= self._margin:
            return best
        if self._casting is None or self._casting not in votes:
            raise _TieError
        return votes[self._casting]
