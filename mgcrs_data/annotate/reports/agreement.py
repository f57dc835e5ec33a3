"""How well the annotators agree, field by field."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import combinations
from statistics import fmean

from msgspec import Struct

from mgcrs_data.annotate.fields import fields_of, spelled
from mgcrs_data.annotate.ledger.store import Ledger
from mgcrs_data.annotate.ledger.votes import Votes
from mgcrs_data.annotate.statistics.coefficients import Scale, alpha, kappa
from mgcrs_data.errors import DataError
from mgcrs_data.output import StrPath

_CONFUSIONS = 5


class PairAgreement(Struct, frozen=True):
    """A coefficient is None where it is undefined: when nobody ever gave another value."""

    annotators: tuple[str, str]
    items: int
    kappa: float | None
    weighted_kappa: float | None


class Confusion(Struct, frozen=True):
    values: tuple[str, str]
    count: int


class FieldAgreement(Struct, frozen=True):
    """`observed` is the share of equal answers. The kappas are means over the pairs of people."""

    scale: Scale
    items: int
    observed: float
    kappa: float | None
    weighted_kappa: float | None
    alpha: float | None
    pairs: list[PairAgreement]
    confusions: list[Confusion]


def agreement(folder: StrPath) -> dict[str, dict[str, FieldAgreement]]:
    """By form and field, from the ledger. Adjudications, and gold from outside the data, do not count."""
    ledger = Ledger.existing(folder)
    votes, found = Votes(ledger), {}
    for name, round in ledger.rounds.items():
        labels = (
            votes.labels(name, item) for item in round.items if item.subjects and not round.adjudication
        )
        ballots = [
            {who: fields_of(e.answer) for who, e in own.items() if e.answer} for own in labels if len(own) > 1
        ]
        if ballots:
            found[name] = {
                field: _agreement(
                    [{who: own[field] for who, own in one.items()} for one in ballots], _scale(value)
                )
                for field, value in next(iter(ballots[0].values())).items()
            }
    if not found:
        raise DataError(f"no item in {folder} has labels from two people; push with --overlap 2, and pull")
    return found


def _scale(value: Hashable) -> Scale:
    return "set" if isinstance(value, frozenset) else "ordinal" if isinstance(value, int) else "nominal"


def _agreement(ballots: Sequence[dict[str, Hashable]], scale: Scale) -> FieldAgreement:
    by_pair: dict[tuple[str, str], list[tuple[Hashable, Hashable]]] = {}
    for ballot in ballots:
        for first, second in combinations(sorted(ballot), 2):
            by_pair.setdefault((first, second), []).append((ballot[first], ballot[second]))
    pairs = [
        PairAgreement(who, len(own), kappa(own), kappa(own, scale)) for who, own in sorted(by_pair.items())
    ]
    everything = [pair for own in by_pair.values() for pair in own]
    confused = Counter(
        (min(names), max(names)) for a, b in everything if a != b for names in [(spelled(a), spelled(b))]
    )
    return FieldAgreement(
        scale,
        len(ballots),
        1 - confused.total() / len(everything),
        _mean([pair.kappa for pair in pairs]),
        _mean([pair.weighted_kappa for pair in pairs]),
        alpha([list(ballot.values()) for ballot in ballots], scale),
        pairs,
        [Confusion(*common) for common in confused.most_common(_CONFUSIONS)],
    )


def _mean(values: Sequence[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return fmean(defined) if defined else None
