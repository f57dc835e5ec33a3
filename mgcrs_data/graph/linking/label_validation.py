"""Checks of a corpus's labels against a graph."""

from functools import cache

from mgcrs_data.corpus import Corpus
from mgcrs_data.corpus.validation import place
from mgcrs_data.findings import Finding, Report
from mgcrs_data.graph.graph import Graph


def validate_labels(corpus: Corpus, graph: Graph) -> Report:
    """Warnings for topics that are not in the graph, and for attributes that their topic lacks."""
    report, name_of = Report(), cache(graph.ontology.relation_name)
    relations = cache(lambda topic: {name_of(fact.relation) for fact in graph.facts(topic)})
    for dialogue in corpus:
        for number, turn in enumerate(dialogue.turns):
            where = place(dialogue.id, number)
            for act in turn.acts:
                if not act.topic:
                    continue
                if not relations(act.topic):
                    message = f"{act.topic} is not in the graph"
                    report.warnings.append(Finding("unknown-topic", where, message))
                    continue
                for attribute in act.attributes:
                    if name_of(attribute) not in relations(act.topic):
                        message = f"{act.topic} has no {attribute} in the graph"
                        report.warnings.append(Finding("unknown-attribute", where, message))
    return report
