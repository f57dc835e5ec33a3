"""A graph as nodes and edges: neighbourhoods, paths, and networkx."""

from __future__ import annotations

from difflib import get_close_matches
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mgcrs_data.errors import DataError
from mgcrs_data.graph.codes import Coded, Ints, Mask, combined, mask, strings
from mgcrs_data.graph.graph import BATCH_ROWS, Graph
from mgcrs_data.graph.names import title_of

if TYPE_CHECKING:
    import networkx as nx


class Network(NamedTuple):
    """Nodes, and for each row of the graph the node that it leaves and the node that it reaches.

    A node is an entity, or a value with an empty domain. A name that refers to no entity is a value.
    """

    domains: Coded
    names: Coded
    tails: Ints
    heads: Ints

    def ids(self) -> pa.Array:
        """`domain/name`."""
        return pc.binary_join_element_wise(self.domains.text(), self.names.text(), "/")


def network(graph: Graph) -> Network:
    domain = Coded.concat([graph.coded("domain"), Coded.constant("", len(graph))])
    names = Coded.concat([graph.coded("subject"), graph.coded("object")])
    own, objects = domain.codes[: len(graph)], names.codes[len(graph) :]
    has = np.zeros((len(domain.words), len(names.words)), bool)
    has[own, names.codes[: len(graph)]] = True
    domains, homes = domain.words.to_pylist(), domain.codes.copy()
    relations = graph.coded("relation")
    for code, name in enumerate(relations.words.to_pylist()):
        if (relation := graph.ontology.relation(name)) and relation.kind == "entity":
            rows = np.flatnonzero(relations.codes == code)
            targets = [t for t in map(graph.ontology.domain_name, relation.targets) if t in domains]
            # Later domains win, so the relation's first target has the last word.
            for home in map(domains.index, [*domains, *targets[::-1]]):
                homes[len(graph) + rows[has[home, objects[rows]]]] = home
    domain = Coded(homes, domain.words)
    _, first, nodes = np.unique(combined(domain, names), return_index=True, return_inverse=True)
    return Network(domain.take(first), names.take(first), nodes[: len(graph)], nodes[len(graph) :])


def to_networkx(graph: Graph) -> nx.MultiDiGraph[str]:
    import networkx as nx

    nodes = network(graph)
    ids = nodes.ids().to_pylist()
    result: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    for id_, domain, name in zip(ids, nodes.domains.tolist(), nodes.names.tolist(), strict=True):
        result.add_node(id_, name=name, domain=domain)
    batches = graph.table.select(["relation", "sources"]).to_batches(BATCH_ROWS)
    rows = (row for batch in batches for row in batch.to_pylist())
    for tail, head, row in zip(nodes.tails.tolist(), nodes.heads.tolist(), rows, strict=True):
        result.add_edge(ids[tail], ids[head], row["relation"], **row)
    return result


def neighbourhood(graph: Graph, name: str) -> Graph:
    """The facts of every entity of this name, and the facts that name it as their value."""
    names = _spellings(graph, name)
    own = mask(pc.is_in(graph.table["subject"], names))
    rows = np.append(np.flatnonzero(own), np.flatnonzero(_pointing_at(graph, names) & ~own))
    return _part(graph, rows)


def path(graph: Graph, start: str, end: str) -> Graph:
    """The triples of a shortest path, in order. It passes through entities, in either direction."""
    rows = np.flatnonzero(graph.references())
    ends = Coded.concat([graph.coded("subject").take(rows), Coded.of(graph.objects(rows))])
    tails, heads = np.split(ends.codes, 2)
    reached, goal = (mask(pc.is_in(ends.words, _spellings(graph, name))).copy() for name in (start, end))
    # Breadth first over whole columns: making a networkx graph of them all would take far longer.
    arrival = np.full(len(reached), -1)
    while not (reached & goal).any():
        edges = np.flatnonzero(reached[tails] != reached[heads])
        if not len(edges):
            raise DataError(f"{graph.name} has no path from {start} to {end}")
        fresh = np.where(reached[tails[edges]], heads[edges], tails[edges])
        arrival[fresh], reached[fresh] = edges, True
    node, steps = int((reached & goal).argmax()), []
    while (edge := arrival[node]) >= 0:
        steps.append(edge)
        node = tails[edge] + heads[edge] - node
    return _part(graph, rows[np.array(steps[::-1], int)])


def _part(graph: Graph, rows: Ints) -> Graph:
    # Taking from the whole table would first join its chunks.
    wanted = np.zeros(len(graph), bool)
    wanted[rows] = True
    return Graph(graph.table.filter(wanted).take(np.argsort(np.argsort(rows))), graph.ontology, graph.name)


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
        raise DataError(
            f"{graph.name} has no entity {name}" + (f"; it has {', '.join(close)}" if close else "")
        )
    return strings([name, *found])
