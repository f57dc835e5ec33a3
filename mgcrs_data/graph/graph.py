"""A knowledge graph in memory."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from hashlib import sha256
from typing import TYPE_CHECKING

import msgspec
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mgcrs_data.corpus import Triple
from mgcrs_data.graph import store
from mgcrs_data.graph.codes import Coded, Ints, Mask, bounds, combined, firsts
from mgcrs_data.graph.names import Matcher, split_name
from mgcrs_data.graph.nodes import to_networkx
from mgcrs_data.graph.ontology import Ontology
from mgcrs_data.graph.store import BATCH_ROWS, SCHEMA, TRIPLE, GraphRow
from mgcrs_data.output import StrPath

if TYPE_CHECKING:
    import networkx as nx


class Graph:
    """Triples in an Arrow table with the fields of `GraphRow`. Indexes are made when first needed."""

    def __init__(self, table: pa.Table, ontology: Ontology | None = None, name: str = "the graph") -> None:
        self.table = table
        self.ontology = Ontology.load() if ontology is None else ontology
        self.name = name
        self._coded: dict[str, Coded] = {}
        self._facts: dict[str, tuple[Triple, ...]] = {}

    @classmethod
    def load(cls, path: StrPath) -> Graph:
        return cls(*store.read(path), name=os.fspath(path))

    @classmethod
    def from_rows(cls, rows: Iterable[GraphRow], ontology: Ontology | None = None) -> Graph:
        """A graph of exactly these rows; `build` is what cleans and merges."""
        return cls(pa.Table.from_pylist([msgspec.structs.asdict(row) for row in rows], SCHEMA), ontology)

    def save(self, path: StrPath) -> None:
        """Write the graph and its ontology, whole or not at all."""
        store.write(self.table, self.ontology, path)

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Iterator[GraphRow]:
        for batch in self.table.to_batches(BATCH_ROWS):
            *triple, sources = batch.to_pydict().values()
            yield from map(GraphRow, *triple, map(tuple, sources), strict=True)

    def __repr__(self) -> str:
        return f"<Graph {self.name}: {len(self)} triples>"

    def take(self, rows: Ints) -> Graph:
        """A graph of these distinct rows, in their order."""
        # Taking from the whole table would first join its chunks.
        wanted = np.zeros(len(self), bool)
        wanted[rows] = True
        return Graph(self.table.filter(wanted).take(np.argsort(np.argsort(rows))), self.ontology, self.name)

    def coded(self, column: str) -> Coded:
        """One text column as integers."""
        if column not in self._coded:
            self._coded[column] = Coded.of(self.table[column])
        return self._coded[column]

    def objects(self, rows: Ints) -> pa.Array:
        """The objects of these rows."""
        return self._objects.take(rows)

    def references(self) -> Mask:
        """Which rows have a relation whose values are entities."""
        relation = self.ontology.relation
        return self.coded("relation").where(lambda name: (found := relation(name)) and found.kind == "entity")

    @cached_property
    def digest(self) -> str:
        """A hash of the triples, whatever their order and sources."""
        columns = [self.coded(name).sorted() for name in TRIPLE]
        order = np.argsort(combined(*columns))
        digest = sha256()
        for column in columns:
            digest.update(msgspec.json.encode(column.words.to_pylist()))
            digest.update(column.codes[order].astype("<i4").tobytes())
        return digest.hexdigest()

    def facts(self, name: str) -> tuple[Triple, ...]:
        """The triples whose subject is `name`, in any domain, with or without a qualifier."""
        if name not in self._facts:
            rows = self.rows_of(name)
            subjects, relations = (column[rows] for column in self._labels)
            objects = [self._objects[row].as_py() for row in rows.tolist()]
            self._facts[name] = tuple(dict.fromkeys(map(Triple, subjects, relations, objects, strict=True)))
        return self._facts[name]

    def rows_of(self, name: str) -> Ints:
        """Where the facts of `name` are in the table."""
        order, starts, subjects = self._index
        spans = [order[starts[subject] : starts[subject + 1]] for subject in subjects.get(name, ())]
        if spans:
            return np.concatenate(spans)
        # A catalogue writes 英雄(2002), or 英雄(0) for no year, even where the graph has only one 英雄.
        title, year = split_name(name)
        if year.isdigit() and (year == "0" or any(f.object[:4] == year for f in self.facts(title))):
            rows = self.rows_of(title)
            names = self.coded("subject").take(rows).tolist()
            return np.compress([other == title for other in names], rows)
        return order[:0]

    def mentions(self, text: str) -> list[str]:
        """The entities that a text names, in order. `facts` takes each of these names."""
        return self._matcher.find(text)

    def to_networkx(self) -> nx.MultiDiGraph[str]:
        """Entities and values as nodes, with `name` and `domain`; an edge per triple, keyed by relation."""
        return to_networkx(self)

    @cached_property
    def _objects(self) -> pa.Array:
        column = self.table["object"]
        return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()

    @cached_property
    def _labels(self) -> list[NDArray[np.object_]]:
        """Subjects and relations as shared Python strings: a call into Arrow costs more than a look-up."""
        columns = (self.coded(name) for name in ("subject", "relation"))
        return [np.array(words.to_pylist(), object)[codes] for codes, words in columns]

    @cached_property
    def _index(self) -> tuple[Ints, Ints, dict[str, list[int]]]:
        codes, names = self.coded("subject")
        subjects: dict[str, list[int]] = {}
        for code, name in enumerate(names.to_pylist()):
            for spelling in {name, split_name(name)[0]}:
                subjects.setdefault(spelling, []).append(code)
        order = np.argsort(codes, kind="stable")
        return order, bounds(firsts(codes[order])), subjects

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.coded("subject").words.to_pylist())
