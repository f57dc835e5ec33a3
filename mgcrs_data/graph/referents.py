"""Which entity a triple's object refers to, where a film and a song may have one name."""

from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mgcrs_data.graph.codes import Coded, Ints, Mask, bounds, combined, distinct, firsts, mask, spans
from mgcrs_data.graph.ontology import Domain, Ontology

NO_ENTITY, AMBIGUOUS = -1, -2
_MISFIT, _ITSELF, _POSSIBLE, _TARGET = range(4)


class Triples(Protocol):
    """What is needed of a `Graph`."""

    table: pa.Table
    ontology: Ontology

    def coded(self, column: str) -> Coded: ...
    def references(self) -> Mask: ...


def referents(graph: Triples) -> Ints:
    """For each row, the code of the domain in which its object is an entity, or why there is none."""
    domain, subject = graph.coded("domain"), graph.coded("subject")
    own, width = combined(subject, domain), len(domain.words)
    entities = np.sort(pc.unique(pa.array(own)).to_numpy())
    names = pc.fill_null(pc.index_in(graph.table["object"], subject.words), -1).to_numpy().astype(np.int64)
    named = np.flatnonzero(names >= 0)
    starts, ends = (np.searchsorted(entities, (names[named] + step) * width) for step in (0, 1))
    rows, candidates = np.repeat(named, ends - starts), entities[spans(starts, ends - starts)]
    homes = np.full(len(own), NO_ENTITY, np.int32)
    if not len(rows):
        return homes

    relations = graph.coded("relation").take(rows)
    codes, kinds = distinct(domain.take(rows), relations, Coded(candidates % width, domain.words))
    fits = np.array([_fit(graph.ontology, *kind) for kind in kinds], np.int8)[codes]
    itself, declared = candidates == own[rows], graph.references()[rows]
    fits[itself] = np.minimum(fits[itself], _ITSELF)
    # A page count of 1984 is no novel, and an entity's Chinese name is no link to itself.
    fits[~declared & (itself | mask(pc.utf8_is_digit(subject.words))[candidates // width])] = _MISFIT

    # Of namesakes that fit alike, it is the one that another triple ties to the subject.
    best, rivals = _best(rows, fits)
    if (tied := best & (rivals > 1)).any():
        pairs = np.minimum(own[rows], candidates) * (entities[-1] + 1) + np.maximum(own[rows], candidates)
        fits[tied] += np.isin(pairs[tied], pairs[best & ~tied])
        best, rivals = _best(rows, fits)
    homes[rows[best]] = np.where(rivals[best] > 1, AMBIGUOUS, candidates[best] % width)
    return homes


def targets(ontology: Ontology, domain: str, name: str) -> list[Domain]:
    """Where a value of this relation belongs. What a star stars in is a work; who stars in a work is not."""
    relation, own = ontology.relation(name), ontology.domain(domain)
    found = list(filter(None, map(ontology.domain, relation.targets))) if relation else []
    return [target for target in found if own in found and own and target.titles != own.titles] or found


def _fit(ontology: Ontology, domain: str, name: str, home: str) -> int:
    if (relation := ontology.relation(name)) and relation.kind != "entity":
        return _MISFIT
    wanted, known = targets(ontology, domain, name), ontology.domain(home)
    return _POSSIBLE if not wanted or not known else _TARGET if known in wanted else _MISFIT


def _best(rows: Ints, fits: Ints) -> tuple[Mask, Ints]:
    """Which candidates fit their row best, and how many of that row's do."""
    limits = bounds(firsts(rows))
    starts, sizes = limits[:-1], np.diff(limits)
    best = (fits == np.repeat(np.maximum.reduceat(fits, starts), sizes)) & (fits != _MISFIT)
    return best, np.repeat(np.add.reduceat(best, starts, dtype=np.int32), sizes)
