"""A graph as CSV, GraphML or N-Triples."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import BinaryIO
from urllib.parse import quote

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mgcrs_data import files
from mgcrs_data.errors import UsageError
from mgcrs_data.graph.codes import Coded
from mgcrs_data.graph.graph import Graph
from mgcrs_data.graph.nodes import nodes_of
from mgcrs_data.graph.store import BATCH_ROWS, SCHEMA
from mgcrs_data.output import Kind, StrPath, atomic_write

_GRAPHML_START = """<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="name" for="node" attr.name="name" attr.type="string"/>
<key id="domain" for="node" attr.name="domain" attr.type="string"/>
<key id="relation" for="edge" attr.name="relation" attr.type="string"/>
<key id="sources" for="edge" attr.name="sources" attr.type="string"/>
<graph edgedefault="directed">
"""
_XML_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}
_NOT_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"
_LITERAL_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r"}


def export(graph: Graph, format: str, path: StrPath) -> None:
    """Write the graph in one of `FORMATS`, whole or not at all."""
    if format not in FORMATS:
        raise UsageError(f"{format} is not a format of graphs; the formats are {', '.join(FORMATS)}")
    write, kind = FORMATS[format]
    with atomic_write(path, kind) as sink:
        write(graph, sink)


def _csv(graph: Graph, sink: BinaryIO) -> None:
    """`sources` is a JSON array, which `build` reads back."""

    def rows() -> Iterator[Sequence[str]]:
        for batch in graph.table.to_batches(BATCH_ROWS):
            *triple, sources = batch.to_pydict().values()
            yield from zip(*triple, map(_json, sources), strict=True)

    files.write_csv(sink, graph.table.column_names, rows())


def _graphml(graph: Graph, sink: BinaryIO) -> None:
    """Streamed, since networkx would need gigabytes for a million edges."""
    nodes = nodes_of(graph)
    sink.write(_GRAPHML_START.encode())
    for part in _slices(len(nodes.names.codes)):
        name, domain = (_xml(column.take(part).text()) for column in (nodes.names, nodes.domains))
        data = ('"><data key="name">', name, '</data><data key="domain">', domain, "</data></node>\n")
        _write(sink, '<node id="n', _digits(np.arange(part.start, part.stop)), *data)
    for part in _slices(len(graph)):
        relation = _xml(graph.coded("relation").take(part).text())
        sources = _xml(pa.array(map(_json, graph.table["sources"][part].to_pylist()), pa.string()))
        ends = ('<edge source="n', _digits(nodes.tails[part]), '" target="n', _digits(nodes.heads[part]))
        data = ('"><data key="relation">', relation, '</data><data key="sources">', sources, "</data>")
        _write(sink, *ends, *data, "</edge>\n")
    sink.write(b"</graph>\n</graphml>\n")


def _ntriples(graph: Graph, sink: BinaryIO) -> None:
    """Entities and relations are `urn:mgcrs:` IRIs, and values are plain literals."""
    nodes = nodes_of(graph)
    entity = nodes.domains.where(bool)
    entities = np.flatnonzero(entity)
    domains = _quoted(Coded.of(nodes.domains.take(entities).text())).text()
    names = _quoted(Coded.of(nodes.names.take(entities).text())).text()
    iris = pc.binary_join_element_wise("<urn:mgcrs:entity:", domains, ":", names, ">", "")
    iri_of, relations = np.maximum(np.cumsum(entity) - 1, 0), _quoted(graph.coded("relation"))
    for part in _slices(len(graph)):
        heads = nodes.heads[part]
        values = _escaped(nodes.names.take(heads).text(), _LITERAL_ESCAPES)
        literals = pc.binary_join_element_wise('"', values, '"', "")
        objects = pc.if_else(entity[heads], iris.take(iri_of[heads]), literals)
        predicate = (" <urn:mgcrs:relation:", relations.take(part).text(), "> ")
        _write(sink, iris.take(iri_of[nodes.tails[part]]), *predicate, objects, " .\n")


def _slices(count: int) -> Iterator[slice]:
    return (slice(start, min(start + BATCH_ROWS, count)) for start in range(0, count, BATCH_ROWS))


def _write(sink: BinaryIO, *pieces: str | pa.Array) -> None:
    """One line a row, from constants and columns."""
    lines = pc.binary_join_element_wise(*pieces, "")
    sink.write(pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")[0].as_buffer())


def _json(sources: list[str]) -> str:
    return msgspec.json.encode(sources).decode()


def _digits(numbers: object) -> pa.Array:
    return pa.array(numbers).cast(pa.string())


def _quoted(column: Coded) -> Coded:
    return column.renamed(lambda word: quote(word, safe=""))


def _xml(texts: pa.Array) -> pa.Array:
    return _escaped(pc.replace_substring_regex(texts, _NOT_XML, "\ufffd"), _XML_ESCAPES)


def _escaped(texts: pa.Array, escapes: dict[str, str]) -> pa.Array:
    for character, escape in escapes.items():
        texts = pc.replace_substring(texts, character, escape)
    return texts


FORMATS: dict[str, tuple[Callable[[Graph, BinaryIO], None], Kind]] = {
    "csv": (_csv, Kind.table("a graph's CSV export", SCHEMA.names)),
    "graphml": (_graphml, Kind("a graph's GraphML export", rf"\A{re.escape(_GRAPHML_START)}")),
    "ntriples": (_ntriples, Kind("a graph's N-Triples export", r"\A<urn:mgcrs:entity:")),
}
