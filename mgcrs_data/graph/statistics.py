"""The size of a graph, as in Tables 2 and 3 of the PLATO-prompt paper."""

import numpy as np
from msgspec import Struct

from mgcrs_data.graph.codes import combined
from mgcrs_data.graph.graph import Graph


class Size(Struct, frozen=True):
    """An entity is a domain and a name that is the subject of some triple."""

    entities: int
    relations: int
    triples: int


class Stats(Size, frozen=True):
    domains: dict[str, Size]


def stats(graph: Graph) -> Stats:
    """The whole graph's size and each domain's, in the ontology's order."""
    domain = graph.coded("domain")
    names = domain.words.to_pylist()

    def distinct(name: str) -> list[int]:
        column = graph.coded(name)
        pairs = np.unique(combined(domain, column))
        counts: list[int] = np.bincount(pairs // max(len(column.words), 1)).tolist()
        return counts

    triples = np.bincount(domain.codes).tolist()
    figures = map(Size, distinct("subject"), distinct("relation"), triples, strict=True)
    sizes = dict(zip(names, figures, strict=True))
    order = [known.name for known in graph.ontology.domains] + sorted(names)
    entities = sum(size.entities for size in sizes.values())
    relations = len(graph.coded("relation").words)
    return Stats(entities, relations, len(graph), {name: sizes[name] for name in order if name in sizes})
