"""Checks of a graph against its ontology."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mgcrs_data.corpus.identity import bare
from mgcrs_data.findings import Finding, Report
from mgcrs_data.graph.codes import Coded, Ints, combined, distinct, mask, strings
from mgcrs_data.graph.graph import Graph
from mgcrs_data.graph.names import title_of
from mgcrs_data.graph.ontology import Ontology, Relation
from mgcrs_data.graph.values import Date, contradict, parse_date, parse_number, value_of


def validate(graph: Graph) -> Report:
    """Everything that is wrong or odd in a graph."""
    report = Report()
    if not len(graph):
        report.errors.append(Finding("empty-graph", graph.name, "there are no triples"))
        return report
    for name in ("subject", "relation", "object"):
        blank = pc.or_(pc.equal(graph.table[name], ""), pc.utf8_is_space(graph.table[name]))
        for where, _ in _places(graph, np.flatnonzero(mask(blank))):
            report.errors.append(Finding("empty", where, f"the {name} is empty"))
    for relation, rows in _rows_by_relation(graph):
        if relation.kind in ("date", "number"):
            report.errors.extend(_bad_values(graph, relation, rows))
        if not relation.many:
            # A film may come out on another day in each country.
            findings = report.warnings if relation.tells_apart else report.errors
            findings.extend(_several_values(graph, relation, rows))
    report += _self_loops(graph)
    report.warnings.extend(_missing_entities(graph))
    report.warnings.extend(_near_duplicates(graph))
    for kind, names in outside_the_ontology(graph.coded("domain"), graph.coded("relation"), graph.ontology):
        for name, count in names.items():
            message = f"it is outside the ontology, and {count:,} triples have it"
            report.warnings.append(Finding(f"unknown-{kind}", f"{kind} {name}", message))
    return report


def outside_the_ontology(
    domains: Coded, relations: Coded, ontology: Ontology
) -> Iterator[tuple[str, dict[str, int]]]:
    """Such domains and such relations, if there are any, with their numbers of rows, the largest first."""
    kinds = ("domain", domains, ontology.domain), ("relation", relations, ontology.relation)
    for kind, column, known in kinds:
        counts = zip(column.words.to_pylist(), np.bincount(column.codes).tolist(), strict=False)
        if unknown := [(name, count) for name, count in counts if count and not known(name)]:
            yield kind, dict(sorted(unknown, key=lambda entry: -entry[1]))


def _rows_by_relation(graph: Graph) -> Iterator[tuple[Relation, Ints]]:
    """The rows of each relation that has something to check, in the domains where it holds."""
    ontology, (codes, kinds) = graph.ontology, distinct(graph.coded("domain"), graph.coded("relation"))
    groups: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for code, (domain, name) in enumerate(kinds):
        relation = ontology.relation_in(domain, name)
        if relation and (relation.kind in ("date", "number") or not relation.many):
            groups[relation.name, name if ontology.is_general(name) else ""].append(code)
    for (name, _), members in groups.items():
        if relation := ontology.relation(name):
            yield relation, np.flatnonzero(np.isin(np.arange(len(kinds)), members)[codes])


def _places(graph: Graph, rows: Ints) -> Iterator[tuple[str, str]]:
    """The `where` and the object of each row."""
    columns = (graph.coded(name).take(rows).tolist() for name in ("domain", "subject", "relation"))
    for domain, subject, relation, object_ in zip(*columns, graph.objects(rows).to_pylist(), strict=True):
        yield f"{domain} {subject}, {relation}", object_


def _bad_values(graph: Graph, relation: Relation, rows: Ints) -> Iterator[Finding]:
    objects = Coded.of(graph.objects(rows))
    for where, text in _places(graph, rows[objects.where(lambda text: _fault(text, relation))]):
        if fault := _fault(text, relation):
            yield Finding(fault[0], where, f"{text!r} {fault[1]}")


def _fault(text: str, relation: Relation) -> tuple[str, str] | None:
    value: float | None
    if relation.kind == "date":
        if (date := parse_date(text)) is None:
            return "value-kind", "is not a date, or its day and month are ambiguous; write 2004-06-25"
        value = date[0]
    elif (value := parse_number(text, relation)) is None:
        return "value-kind", f"is not a number{relation.unit and ' of ' + relation.unit}"
    if relation.min is not None and value < relation.min:
        return "value-range", f"is below {relation.min:g}{relation.unit}"
    if relation.max is not None and value > relation.max:
        return "value-range", f"is above {relation.max:g}{relation.unit}"
    return None


def _several_values(graph: Graph, relation: Relation, rows: Ints) -> Iterator[Finding]:
    entities = combined(graph.coded("domain").take(rows), graph.coded("subject").take(rows))
    _, inverse, counts = np.unique(entities, return_inverse=True, return_counts=True)
    values: defaultdict[int, dict[Date | float | str, tuple[str, str]]] = defaultdict(dict)
    repeated = counts[inverse] > 1
    for entity, place in zip(entities[repeated].tolist(), _places(graph, rows[repeated]), strict=True):
        values[entity].setdefault(value_of(place[1], relation), place)
    for found in values.values():
        if contradict(found, relation):
            wheres, texts = zip(*found.values(), strict=True)
            yield Finding("cardinality", wheres[0], f"it takes one value, and has {', '.join(texts)}")


def _self_loops(graph: Graph) -> Report:
    """A song on an album of its name is no loop, and neither is one that names a film of its name."""
    report = Report()
    rows = np.flatnonzero(mask(pc.equal(graph.table["subject"], graph.table["object"])))
    domains, subjects = graph.coded("domain"), graph.coded("subject")
    involved = np.isin(subjects.codes, subjects.codes[rows])
    entities = np.unique(combined(subjects.take(involved), domains.take(involved)))
    domain_count = np.bincount(entities // len(domains.words))
    rows = rows[domain_count[subjects.codes[rows]] == 1]
    relations = graph.coded("relation").take(rows).tolist()
    for name, (where, _) in zip(relations, _places(graph, rows), strict=True):
        relation = graph.ontology.relation(name)
        if relation is None or relation.kind == "entity":
            findings = report.errors if relation else report.warnings
            findings.append(Finding("self-loop", where, "the entity is its own value"))
    return report


def _missing_entities(graph: Graph) -> Iterator[Finding]:
    rows = np.flatnonzero(graph.references() & graph.coded("domain").where(graph.ontology.covers))
    names = graph.coded("subject").words
    qualified = names.filter(pc.match_substring_regex(names, "[)）]$")).to_pylist()
    known = pa.concat_arrays([names, strings([title_of(name) for name in qualified])])
    objects = Coded.of(graph.objects(rows))
    missing = ~mask(pc.is_in(pc.utf8_trim(objects.words, "《》"), known))[objects.codes]
    _, first, counts = np.unique(objects.codes[missing], return_index=True, return_counts=True)
    for (where, name), count in zip(_places(graph, rows[missing][first]), counts.tolist(), strict=True):
        others = f", and {count - 1:,} more triples name it" if count > 1 else ""
        yield Finding("missing-entity", where, f"{name} is no entity of the graph{others}")


def _near_duplicates(graph: Graph) -> Iterator[Finding]:
    """Names in one domain that differ only in spaces, punctuation, width or case."""
    subjects, domains = graph.coded("subject"), graph.coded("domain")
    # Most names are plain Han and digits, and are their own bare form.
    odd = pc.match_substring_regex(subjects.words, "[^一-鿿0-9]")
    bared = strings([bare(name) or name for name in subjects.words.filter(odd).to_pylist()])
    plain = Coded.of(pc.replace_with_mask(subjects.words, odd, bared)).codes
    rows = np.flatnonzero((np.bincount(plain)[plain] > 1)[subjects.codes])
    rows = rows[np.unique(combined(domains.take(rows), subjects.take(rows)), return_index=True)[1]]
    groups: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for domain, name in zip(domains.take(rows).tolist(), subjects.take(rows).tolist(), strict=True):
        groups[domain, bare(name)].append(name)
    for (domain, _), (first, *others) in groups.items():
        if others:
            message = f"it differs from {', '.join(others)} only in spaces, punctuation, width or case"
            yield Finding("near-duplicate", f"{domain} {first}", message)
