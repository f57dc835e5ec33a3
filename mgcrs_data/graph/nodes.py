"""A graph as nodes and edges."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from mgcrs_data.graph.codes import Coded, Ints, combined, strings
from mgcrs_data.graph.referents import Triples, referents
from mgcrs_data.graph.store import BATCH_ROWS

if TYPE_CHECKING:
    import networkx as nx


class Nodes(NamedTuple):
    """Nodes, and for each row of the graph the node that it leaves and the node that it reaches.

    A node is an entity, or a value with an empty domain. A name that refers to no one entity is a value.
    """

    domains: Coded
    names: Coded
    tails: Ints
    heads: Ints


def nodes_of(graph: Triples) -> Nodes:
    own, homes = graph.coded("domain"), referents(graph)
    words = pa.concat_arrays([own.words, strings([""])])
    domain = Coded(np.append(own.codes, np.where(homes < 0, len(own.words), homes)), words)
    names = Coded.concat([graph.coded("subject"), graph.coded("object")])
    _, first, nodes = np.unique(combined(domain, names), return_index=True, return_inverse=True)
    return Nodes(domain.take(first), names.take(first), *np.split(nodes, 2))


def to_networkx(graph: Triples) -> nx.MultiDiGraph[str]:
    import networkx as nx

    nodes = nodes_of(graph)
    ids = []
    result: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    for domain, name in zip(nodes.domains.tolist(), nodes.names.tolist(), strict=True):
        ids.append(f"{domain}/{name}")
        result.add_node(ids[-1], name=name, domain=domain)
    batches = graph.table.select(["relation", "sources"]).to_batches(BATCH_ROWS)
    rows = (row for batch in batches for row in batch.to_pylist())
    for tail, head, row in zip(nodes.tails.tolist(), nodes.heads.tolist(), rows, strict=True):
        result.add_edge(ids[tail], ids[head], row["relation"], **row)
    return result
