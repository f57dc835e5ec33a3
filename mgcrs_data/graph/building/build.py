"""Building a graph from sources."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa

from mgcrs_data import files
from mgcrs_data.corpus import Corpus
from mgcrs_data.errors import DataError, UsageError
from mgcrs_data.graph.building.domains import fill_domains
from mgcrs_data.graph.building.merging import merge
from mgcrs_data.graph.building.namesakes import qualify
from mgcrs_data.graph.building.relation_names import name_relations
from mgcrs_data.graph.graph import Graph
from mgcrs_data.graph.ontology import Ontology
from mgcrs_data.graph.sources import Reading, read_source
from mgcrs_data.graph.sources.claims import REJECT_COLUMNS, Claims
from mgcrs_data.graph.sources.cleaning import tidy
from mgcrs_data.graph.sources.languages import chinese_rows, keep_chinese
from mgcrs_data.graph.store import BATCH_ROWS
from mgcrs_data.graph.validation import outside_the_ontology
from mgcrs_data.output import Kind, StrPath, atomic_write

_EXAMPLES = 10
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Build:
    """A graph and the account of its rows: `rows_in = len(graph) + merged + len(rejects)`."""

    graph: Graph
    rejects: pa.Table
    rows_in: int
    merged: int

    def counts(self) -> dict[str, int | dict[str, int]]:
        return {
            "rows_in": self.rows_in,
            "triples": len(self.graph),
            "merged": self.merged,
            "rejected": len(self.rejects),
            "rules": self.rules(),
        }

    def rules(self) -> dict[str, int]:
        """How many rows each rule dropped."""
        return dict(Counter(self.rejects["rule"].to_pylist()).most_common())

    def save(self, graph: StrPath, rejects: StrPath) -> None:
        """Write both files. The rejects are CSV, or TSV, XLSX or JSON Lines if their name says so."""
        header, suffix = self.rejects.column_names, Path(rejects).suffix.lower()
        with atomic_write(rejects, rejects_kind(rejects)) as sink:
            if suffix == ".jsonl":
                for batch in self.rejects.to_batches(BATCH_ROWS):
                    sink.write(msgspec.json.Encoder().encode_lines(batch.to_pylist()))
            elif suffix == ".xlsx":
                files.write_xlsx(sink, header, self._rows())
            else:
                files.write_csv(sink, header, self._rows(), "\t" if suffix == ".tsv" else ",")
            # Inside the block, so that a graph that cannot be written leaves the old rejects too.
            self.graph.save(graph)

    def _rows(self) -> Iterator[Sequence[str]]:
        for batch in self.rejects.to_batches(BATCH_ROWS):
            yield from zip(*batch.to_pydict().values(), strict=True)


def rejects_kind(path: StrPath) -> Kind:
    name, suffix = "a table of rejects", Path(path).suffix.lower()
    if suffix == ".jsonl":
        return Kind.json(name, *REJECT_COLUMNS)
    return Kind.table(name, REJECT_COLUMNS, workbook=suffix == ".xlsx")


def build(
    sources: StrPath | Corpus | Iterable[StrPath | Corpus],
    *,
    domain: str | None = None,
    ontology: Ontology | None = None,
    language: str | None = None,
    columns: Sequence[str] = (),
    skip_invalid: bool = False,
    encoding: str | None = None,
    separator: str | None = None,
) -> Build:
    """Read, clean and merge tables, knowledge bases and corpora.

    `domain` is for rows that have none. `language="zh"` drops Japanese and English entries. `columns`
    names the columns of tables that have no header. `skip_invalid` rejects rows that cannot be read,
    which otherwise stop the build. `encoding` and `separator` are for text files that are detected wrongly.
    """
    if language not in (None, "zh"):
        raise UsageError(f"there are cleaning rules for the language zh only, not for {language}")
    ontology = Ontology.load() if ontology is None else ontology
    reading = Reading(ontology, (domain or "").strip(), tuple(columns), encoding, separator)
    listed = [sources] if isinstance(sources, str | os.PathLike | Corpus) else sources
    claims = _read(listed, reading)
    if not skip_invalid:
        _refuse_unreadable(claims)
    if not len(claims):
        raise DataError("the sources hold no triples")
    tidy(claims, ontology)
    if language:
        keep_chinese(claims, ontology)
    fill_domains(claims, ontology)
    name_relations(claims, np.ones(len(claims), bool) if language else chinese_rows(claims), ontology)
    qualify(claims, ontology)
    graph = Graph(merge(claims, ontology), ontology)
    standing = claims.standing()
    domains, relations = claims.domain.take(standing), claims.relation.take(standing)
    for kind, names in outside_the_ontology(domains, relations, ontology):
        shown = ", ".join(list(names)[:_EXAMPLES]) + (", …" if len(names) > _EXAMPLES else "")
        log.warning(f"{len(names):,} {kind}s are outside the ontology, and are kept: {shown}")
    if not len(graph):
        log.warning("every row is rejected, so the graph is empty")
    return Build(graph, claims.rejects(), len(claims), int(standing.sum()) - len(graph))


def _read(sources: Iterable[StrPath | Corpus], reading: Reading) -> Claims:
    # Arrow parses one file while Python decodes the next.
    with ThreadPoolExecutor(2) as pool:
        parts = pool.map(lambda source: list(read_source(source, reading)), sources)
        return Claims.concat(list(chain.from_iterable(parts)))


def _refuse_unreadable(claims: Claims) -> None:
    rows = claims.rule.where(lambda rule: rule == "unreadable").nonzero()[0]
    if len(rows):
        broken = claims.take(rows).rejects().to_pylist()
        lines = [f"  {row['where']}: {row['relation']}" for row in broken]
        advice = "--skip-invalid builds the graph without them, and lists them among the rejects"
        raise DataError("\n".join([f"{len(rows):,} rows cannot be read:", *lines, advice]))
