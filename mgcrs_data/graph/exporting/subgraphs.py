"""Parts of a graph: an entity's neighbourhood, and a shortest path between two."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mgcrs_data.errors import DataError
from mgcrs_data.graph.codes import Coded, Ints, Mask, distinct, mask, strings
from mgcrs_data.graph.graph import Graph
from mgcrs_data.graph.names import title_of
from mgcrs_data.graph.ontology import UNKNOWN, Domain
from mgcrs_data.graph.referents import AMBIGUOUS, NO_ENTITY, referents, targets

# Sets of the ontology's domains are bits. Two more mark an ambiguous name, where a path only starts or ends.
_ANY, _START, _END, _DOMAIN_BITS = -1, 1 << 62, 1 << 61, 61


def neighbourhood(graph: Graph, name: str) -> Graph:
    """The facts of every entity of this name, and the facts that name it as their value."""
    return graph.take(neighbourhood_rows(graph, name))


def path(graph: Graph, start: str, end: str) -> Graph:
    """The triples of a shortest path, in order. It passes through entities, in either direction."""
    return graph.take(path_rows(graph, start, end))


def neighbourhood_rows(graph: Graph, name: str) -> Ints:
    names = _spellings(graph, name)
    own = mask(pc.is_in(graph.table["subject"], names))
    return np.append(np.flatnonzero(own), np.flatnonzero(_pointing_at(graph, names) & ~own))


def path_rows(graph: Graph, start: str, end: str) -> Ints:
    """A name of unknown domain is passed only between triples that could mean the same thing by it."""
    wanted = [_spellings(graph, name) for name in (start, end)]
    homes = referents(graph)
    rows = np.flatnonzero(graph.references() | (homes != NO_ENTITY))
    names = Coded.concat([graph.coded("subject").take(rows), Coded.of(graph.objects(rows))])
    # Each triple is two steps: first all from subject to object, then all the other way.
    domains = np.append(graph.coded("domain").codes[rows], homes[rows]) - AMBIGUOUS
    width = len(graph.coded("domain").words) - AMBIGUOUS
    tails, nodes = Coded.of(pa.array(names.codes.astype(np.int64) * width + domains))
    heads, leaving = np.roll(tails, len(rows)), _meanings(graph, rows, homes[rows])
    arriving = np.roll(np.where(leaving == _START, _END, leaving), len(rows))
    first, last = (mask(pc.is_in(names.words, found))[nodes.to_numpy() // width] for found in wanted)

    # Breadth first over whole columns: making a networkx graph of them all would take far longer.
    reached, levels = np.where(first, _ANY, 0), []
    while not reached[last].any():
        steps = np.flatnonzero(reached[tails] & leaving)
        levels.append(steps := steps[arriving[steps] & ~reached[heads[steps]] != 0])
        if not len(steps):
            raise DataError(f"{graph.name} has no path from {start} to {end}")
        np.bitwise_or.at(reached, heads[steps], arriving[steps])
    node, meaning, taken = np.flatnonzero(last & (reached != 0))[0], _ANY, []
    for steps in levels[::-1]:
        taken.append(step := steps[(heads[steps] == node) & (arriving[steps] & meaning != 0)][0])
        node, meaning = tails[step], leaving[step]
    return np.asarray(np.take(rows, np.array(taken[::-1], int), mode="wrap"))


def _meanings(graph: Graph, rows: Ints, homes: Ints) -> Ints:
    """The domains that each row's subject could be in, then those of each row's object."""
    ontology, domain = graph.ontology, graph.coded("domain")
    codes, kinds = distinct(domain.take(rows), graph.coded("relation").take(rows))
    bit = {known.name: 1 << index % _DOMAIN_BITS for index, known in enumerate(ontology.domains)}

    def bits(possible: Callable[[str, str], Iterable[Domain]]) -> Ints:
        sets = (sum({bit[known.name] for known in possible(*kind)}) or _ANY for kind in kinds)
        return np.fromiter(sets, np.int64)[codes]

    def listing(own: str, name: str) -> list[Domain]:
        relation = ontology.relation(name) if own == UNKNOWN else None
        return [known for known in ontology.domains if relation and ontology.lists(known, relation)]

    unsure = (homes == NO_ENTITY) | Coded(np.maximum(homes, 0), domain.words).where(UNKNOWN.__eq__)
    objects = np.where(unsure, bits(lambda own, name: targets(ontology, own, name)), _ANY)
    return np.append(bits(listing), np.where(homes == AMBIGUOUS, _START, objects))


def _pointing_at(graph: Graph, names: pa.Array) -> Mask:
    return mask(pc.is_in(graph.table["object"], names))


def _spellings(graph: Graph, name: str) -> pa.Array:
    """The name, and the qualified names that have it as their title."""
    subjects, name = graph.coded("subject").words, name.strip()
    alike = subjects.filter(pc.starts_with(subjects, name)).to_pylist()
    found = [other for other in alike if name in (other, title_of(other))]
    if not found and not _pointing_at(graph, strings([name])).any():
        near = subjects.filter(pc.match_substring(subjects, name[:1], ignore_case=True))[:5000].to_pylist()
        close = get_close_matches(name, near, cutoff=0.5)
        hint = f"; it has {', '.join(close)}" if close else ""
        raise DataError(f"{graph.name} has no entity {name}{hint}")
    return strings([name, *found])
