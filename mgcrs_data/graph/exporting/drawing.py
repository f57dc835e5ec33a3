"""A neighbourhood or a path as a picture."""

import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import jinja2

from mgcrs_data.errors import UsageError
from mgcrs_data.graph.codes import Ints, strings
from mgcrs_data.graph.exporting.graphviz_layout import Box, Line, arrange, shortened
from mgcrs_data.graph.graph import Graph
from mgcrs_data.graph.names import title_of
from mgcrs_data.graph.ontology import Language, Ontology
from mgcrs_data.graph.referents import AMBIGUOUS, referents, targets
from mgcrs_data.graph.sources.languages import language_of
from mgcrs_data.graph.store import GraphRow
from mgcrs_data.output import Kind, StrPath, atomic_write

_DRAWING = Kind("a drawing of a graph", '<marker id="arrow" viewBox="0 0 10 10" refX=')
_USUAL_TRIPLES, _MOST_TRIPLES = 40, 150
_COLOURS = ("#1f5fa8", "#9c3d10", "#1d6b4a", "#6b3fa0", "#a32456", "#0d6876", "#6b5900", "#44506b")
_NOT_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


class _Node(NamedTuple):
    """An entity; or, with no domain, a value or a name of which the graph has no facts."""

    name: str
    domain: str = ""
    maybe: str = ""
    """The domains that such a name could be in, if it has a namesake in the picture."""


class _Edge(NamedTuple):
    tail: _Node
    relation: str
    head: _Node


def draw(graph: Graph, rows: Ints, path: StrPath) -> None:
    """Write an SVG of these rows. Of many triples, each relation keeps its first few."""
    if (suffix := Path(path).suffix.lower()) not in (".svg", ".html"):
        raise UsageError(f"{path}: a drawing is SVG; end its name in .svg, or in .html")
    edges = _selected(_edges(graph, rows))
    relations: defaultdict[tuple[_Node, _Node], list[str]] = defaultdict(list)
    for tail, relation, head in edges:
        relations[tail, head].append(relation)
    nodes = list(dict.fromkeys(node for pair in relations for node in pair))
    language = language_of(strings([edge.relation for edge in edges]))
    boxes = {node: _box((node.name, 14), (_caption(node, graph.ontology, language), 11)) for node in nodes}
    labels = {pair: _box(*((name, 12) for name in names)) for pair, names in relations.items()}
    domains = sorted({node.domain for node in nodes} - {""})
    environment = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    page = environment.get_template("drawing.html").render(
        picture=arrange(boxes, labels),
        colours={domain: _COLOURS[index % len(_COLOURS)] for index, domain in enumerate(domains)},
        plain=_plain,
        hidden=len(rows) - len(edges),
        html=suffix == ".html",
    )
    with atomic_write(path, _DRAWING) as file:
        file.write(page.encode())


def _edges(graph: Graph, rows: Ints) -> list[_Edge]:
    ontology, domains, part = graph.ontology, graph.coded("domain").words.to_pylist(), list(graph.take(rows))
    subjects: defaultdict[str, set[_Node]] = defaultdict(set)
    exact = {row.subject for row in part}
    for row in part:
        for name in {row.subject} | ({title_of(row.subject)} - exact):
            subjects[name].add(_Node(row.subject, row.domain))

    def head(row: GraphRow, home: int) -> _Node:
        if home >= 0 or row.object not in subjects:
            return _Node(row.object, domains[home] if home >= 0 else "")
        # A plain value, such as an album, or a bare title, may still name an entity in the picture.
        (entity, *rivals), wanted = subjects[row.object], targets(ontology, row.domain, row.relation)
        fits = not wanted or ontology.domain(entity.domain) in (None, *wanted)
        maybe = " / ".join(domain.name for domain in wanted)
        return entity if fits and not rivals and home != AMBIGUOUS else _Node(row.object, maybe=maybe)

    pairs = zip(part, referents(graph)[rows].tolist(), strict=True)
    return [_Edge(_Node(row.subject, row.domain), row.relation, head(row, home)) for row, home in pairs]


def _selected(edges: list[_Edge]) -> list[_Edge]:
    """Every relation to and from a hub gets one edge before any gets a second."""
    degree = Counter(node for edge in edges for node in (edge.tail, edge.head))
    seen: Counter[tuple[object, ...]] = Counter()
    ranks = []
    for tail, relation, head in edges:
        kind = (tail, relation, None) if degree[tail] >= degree[head] else (None, relation, head)
        ranks.append(seen[kind])
        seen[kind] += 1
    count = min(max(_USUAL_TRIPLES, len(seen)), _MOST_TRIPLES)
    return [edges[index] for index in sorted(sorted(range(len(edges)), key=ranks.__getitem__)[:count])]


def _caption(node: _Node, ontology: Ontology, language: Language) -> str:
    domain = ontology.domain(node.domain)
    if domain and domain.zh and language == "zh":
        return f"{domain.zh} {node.domain}"
    return node.domain or node.maybe


def _box(*texts: tuple[str, int]) -> Box:
    return Box([Line(shortened(_plain(text)), size) for text, size in texts if text])


def _plain(text: str) -> str:
    return _NOT_XML.sub(" ", text)
