"""The knowledge graph: building, checking, linking to corpora, and KB-QA pairs."""

from mgcrs_data.graph.graph import Graph
from mgcrs_data.graph.ontology import Ontology
from mgcrs_data.graph.oracle import PAIRS_CORPUS, dialogue_source, pair_triples_only_from, triples_only_from
from mgcrs_data.graph.store import GraphRow

__all__ = [
    "PAIRS_CORPUS",
    "Graph",
    "GraphRow",
    "Ontology",
    "dialogue_source",
    "pair_triples_only_from",
    "triples_only_from",
]
