"""How well the annotators agree, field by field."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import combinations
from statistics import fmean

from msgspec import Struct

from mgcrs_data.annotate.fields import by_field, spelled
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
        answers = (votes.answers(name, item) for item in round.items if item.subjects)
        if not round.adjudication and (ballots := [own for own in answers if len(own) > 1]):
            found[name] = {field: _agreement(column) for field, column in by_field(ballots).items()}
    if not found:
        raise DataError(f"no item in {folder} has labels from two people; push with --overlap 2, and pull")
    return found


def _scale(value: Hashable) -> Scale:
    return "set" if isinstance(value, frozenset) else "ordinal" if isinstance(value, int) else "nominal"


def _agreement(ballots: Sequence[dict[str, Hashable]]) -> FieldAgreement:
    scale = _scale(next(iter(ballots[0].values())))
    by_pair: dict[tuple[str, str], list[tuple[Hashable, Hashable]]] = {}
    for ballot in ballots:
        for first, second in combinations(sorted(ballot), 2):
            by_pair.setdefault((first, second), []).append((ballot[first], ballot[second]))
    pairs = [PairAgreement(who, len(own), kappa(own), kappa(own, scale)) for who, own in by_pair.items()]
    pairs.sort(key=lambda pair: pair.annotators)
    everything = [pair for own in by_pair.values() for pair in own]
    differing = ((spelled(a), spelled(b)) for a, b in everything if a != b)
    confused = Counter((min(names), max(names)) for names in differing)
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
