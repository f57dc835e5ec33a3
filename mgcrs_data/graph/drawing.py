"""A neighbourhood or a path as a picture."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import jinja2
import networkx as nx

from mgcrs_data.errors import UsageError
from mgcrs_data.graph.graph import Graph
from mgcrs_data.output import StrPath, whole_file

MOST_EDGES = 40
_LABEL_WIDTH = 24
_NOT_XML = re.compile("[\x00-\x1f\ufffe\uffff]")
Point = tuple[float, float]


def draw(part: Graph, path: StrPath) -> None:
    """Write an SVG of a small graph. Of more than `MOST_EDGES` triples, each relation keeps its first."""
    if Path(path).suffix.lower() not in (".svg", ".html"):
        raise UsageError(f"{path}: a drawing is SVG; end its name in .svg, or in .html")
    counters: defaultdict[str, Iterator[int]] = defaultdict(count)
    ranks = [next(counters[relation]) for relation in part.table["relation"].to_pylist()]
    rows = sorted(sorted(range(len(part)), key=ranks.__getitem__)[:MOST_EDGES])
    shown = Graph(part.table.take(rows) if rows else part.table, part.ontology)
    network, referred = shown.to_networkx(), set(shown.table["object"].filter(shown.references()).to_pylist())
    places = _layout(nx.Graph(network))
    nodes = [
        {
            "at": places[node],
            "entity": data["domain"] or data["name"] in referred,
            "full": _NOT_XML.sub(" ", data["name"]),
        }
        for node, data in network.nodes(data=True)
    ]
    edges = [
        {
            "from": places[tail],
            "to": places[head],
            "along": 0.41 if network.has_edge(head, tail) else 0.5,
            "label": " / ".join(map(str, network[tail][head])),
        }
        for tail, head in dict.fromkeys(network.edges())
    ]
    xs, ys = zip(*places.values(), strict=True) if places else ((0,), (0,))
    box = (min(xs) - 110, min(ys) - 40, max(xs) - min(xs) + 220, max(ys) - min(ys) + 100)
    environment = jinja2.Environment(loader=jinja2.PackageLoader("mgcrs_data.graph", "."), autoescape=True)
    environment.filters |= {"short": _short, "width": _width}
    page = environment.get_template("drawing.html").render(
        nodes=nodes, edges=edges, box=box, hidden=len(part) - len(rows), html=Path(path).suffix == ".html"
    )
    with whole_file(path) as file:
        file.write(page.encode())


def _layout(network: "nx.Graph[str]") -> dict[str, Point]:
    """A path runs down the page. In anything else, hubs stand in the middle and the rest on an oval."""
    ends = [node for node, degree in network.degree if degree == 1]
    if len(ends) == 2 and nx.is_tree(network):
        return {node: (0, 110 * step) for step, node in enumerate(nx.dfs_preorder_nodes(network, ends[0]))}
    hubs = [node for node, degree in network.degree if degree > 2] or list(network)[:1]
    places: dict[str, Point] = {hub: (0, 90 * (i - (len(hubs) - 1) / 2)) for i, hub in enumerate(hubs)}
    others = [node for node in nx.dfs_preorder_nodes(network) if node not in places]
    rows = math.ceil(len(others) / 2)
    for index, node in enumerate(others):
        side, row = divmod(index, rows)
        height = (row - (rows - 1) / 2) / rows
        places[node] = ((1 - 2 * side) * 400 * math.sqrt(1 - 2 * height**2), 44 * rows * height)
    return places


def _width(text: str) -> int:
    """In Latin letters, of which a Chinese character takes two."""
    return sum(1 + (ord(character) > 0x2E7F) for character in text)


def _short(text: str) -> str:
    text = _NOT_XML.sub(" ", text)
    if _width(text) <= _LABEL_WIDTH:
        return text
    return next(text[:n] for n in range(_LABEL_WIDTH, 0, -1) if _width(text[:n]) <= _LABEL_WIDTH - 2) + "…"
