"""The knowledge graph: building, checking, linking to corpora, and KB-QA pairs."""

from mgcrs_data.graph.building.build import Build, build
from mgcrs_data.graph.exporting.formats import export
from mgcrs_data.graph.exporting.subgraphs import neighbourhood, path
from mgcrs_data.graph.graph import Graph
from mgcrs_data.graph.kbqa.pairs import qa, write_pairs
from mgcrs_data.graph.linking.label_validation import validate_labels
from mgcrs_data.graph.linking.link import link
from mgcrs_data.graph.ontology import Ontology
from mgcrs_data.graph.oracle import dialogue_source, pair_triples_only_from, triples_only_from
from mgcrs_data.graph.statistics import stats
from mgcrs_data.graph.store import GraphRow
from mgcrs_data.graph.validation import validate

__all__ = [
    "Build",
    "Graph",
    "GraphRow",
    "Ontology",
    "build",
    "dialogue_source",
    "export",
    "link",
    "neighbourhood",
    "pair_triples_only_from",
    "path",
    "qa",
    "stats",
    "triples_only_from",
    "validate",
    "validate_labels",
    "write_pairs",
]
