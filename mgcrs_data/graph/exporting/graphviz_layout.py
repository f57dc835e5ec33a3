"""Where the boxes, arrows and labels of a drawing go. Graphviz is given their sizes, and never their text."""

import unicodedata
from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

import networkx as nx
import pygraphviz

Point = tuple[float, float]
_POINTS_PER_INCH = 72
_LINE_EMS, _LEADING, _PADDING = 20, 1.3, (22, 10)
_ONE_SIDED_LEAVES = 8


class Line(NamedTuple):
    text: str
    size: int


class Box(NamedTuple):
    """Lines of text, one below the other."""

    lines: list[Line]

    @property
    def width(self) -> float:
        return max((line.size * sum(map(_ems, line.text)) for line in self.lines), default=0)

    @property
    def height(self) -> float:
        return _LEADING * sum(line.size for line in self.lines)

    def baselines(self) -> list[float]:
        """Measured from the middle."""
        bottoms = accumulate(_LEADING * line.size for line in self.lines)
        return [y - self.height / 2 - 0.3 * line.size for y, line in zip(bottoms, self.lines, strict=True)]


class Arrow(NamedTuple):
    """Two Bézier splines: from the tail to the label, and on to the head."""

    splines: list[list[Point]]
    label: Box
    at: Point


@dataclass
class Picture[Node: Hashable]:
    """The y axis points down, and everything lies between the origin and (`width`, `-height`)."""

    width: float
    height: float
    nodes: list[tuple[Node, Box, Point]]
    arrows: list[Arrow]
    padding: Point = _PADDING


def arrange[Node: Hashable](
    boxes: Mapping[Node, Box], labels: Mapping[tuple[Node, Node], Box]
) -> Picture[Node]:
    """A path runs down the page, and anything else across it.

    A label is a node in the middle of its edge, so nothing covers it, and it is plain whose it is.
    """
    direction, turned = _orientation(labels)
    dot = pygraphviz.AGraph(directed=True, rankdir=direction, nodesep=0.12, ranksep=0.45)

    def add(box: Box, padding: Point) -> str:
        width = (box.width + padding[0]) / _POINTS_PER_INCH
        height = (box.height + padding[1]) / _POINTS_PER_INCH
        dot.add_node(name := str(len(dot)), label="", shape="box", fixedsize=True, width=width, height=height)
        return name

    def place(name: str) -> Point:
        return _points(dot.get_node(name).attr["pos"])[0]

    ids = {node: add(box, _PADDING) for node, box in boxes.items()}
    stops = {pair: [ids[pair[0]], add(label, (4, 2)), ids[pair[1]]] for pair, label in labels.items()}
    ways = {pair: -1 if pair in turned else 1 for pair in labels}
    for pair, way in ways.items():
        dot.add_edges_from(pairwise(stops[pair][::way]), dir="none")
    dot.layout("dot")
    arrows = []
    for pair, way in ways.items():
        splines = [_points(dot.get_edge(*ends[::way]).attr["pos"])[::way] for ends in pairwise(stops[pair])]
        arrows.append(Arrow(splines, labels[pair], place(stops[pair][1])))
    _, _, width, height = map(float, dot.graph_attr["bb"].split(","))
    return Picture(width, height, [(node, box, place(ids[node])) for node, box in boxes.items()], arrows)


def shortened(text: str) -> str:
    ends = list(accumulate(map(_ems, text[: 4 * _LINE_EMS])))
    fitting = sum(end <= _LINE_EMS for end in ends)
    return text if fitting == len(text) else text[: fitting - 1] + "…"


def _orientation[Node: Hashable](
    labels: Mapping[tuple[Node, Node], Box],
) -> tuple[str, set[tuple[Node, Node]]]:
    """The direction of the picture, and the edges that are laid out against their own."""
    network = nx.Graph(list(labels))
    degree = Counter(node for pair in labels for node in pair)
    if len(network) > 1 and nx.is_tree(network) and max(dict(network.degree).values()) <= 2:
        start = next(node for node in network if network.degree[node] == 1)
        steps = nx.shortest_path_length(network, start)
        return "TB", {(tail, head) for tail, head in labels if steps[tail] > steps[head]}
    # A hub's many values are shared out between its two sides, so that the picture is half as tall.
    left, right = ([pair for pair in labels if degree[pair[end]] == 1] for end in (0, 1))
    surplus = abs(len(right) - len(left)) // 2 if len(left) + len(right) > _ONE_SIDED_LEAVES else 0
    # Of two edges between the same nodes, one is turned, so that both labels stand between them.
    back = {(a, b) for a, b in labels if (b, a) in labels and degree[a] < degree[b]}
    return "LR", {*max(right, left, key=len)[:surplus], *back}


def _points(positions: str) -> list[Point]:
    return [(float(x), -float(y)) for x, y in (point.split(",") for point in positions.split())]


def _ems(character: str) -> float:
    """At least the width of a character in the common sans-serif fonts."""
    if unicodedata.east_asian_width(character) in ("W", "F", "A") or character in "MWmw@%":
        return 1
    return 0.4 if character in " iljft.,:;'!|()" else 0.78 if character.isupper() else 0.64
