"""The Parquet file of a graph."""

from pathlib import Path

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from mgcrs_data.corpus.columns import arrow_schema
from mgcrs_data.corpus.model import Record
from mgcrs_data.corpus.store import parquet_writer
from mgcrs_data.errors import DataError, UsageError
from mgcrs_data.graph.ontology import Ontology
from mgcrs_data.output import GRAPH, StrPath, atomic_write
from mgcrs_data.versions import decode_stored

FORMAT_VERSION = 2
"""Format 1 has the same columns. Its ontology lacks some fields, whose defaults keep its meaning."""
BATCH_ROWS = 1 << 16
FOOTER_KEY = b"mgcrs_data.graph"


class GraphRow(Record, frozen=True):
    """One distinct triple of a graph, and every file or dialogue that gave it."""

    domain: str
    subject: str
    relation: str
    object: str
    sources: tuple[str, ...]


SCHEMA = arrow_schema(GraphRow)
TRIPLE = ["domain", "subject", "relation", "object"]


class _Footer(msgspec.Struct):
    format_version: int
    ontology: Ontology


def write(table: pa.Table, ontology: Ontology, path: StrPath) -> None:
    footer = _Footer(FORMAT_VERSION, ontology)
    repetitive = ["domain", "relation", "sources.list.element"]
    with atomic_write(path, GRAPH) as sink, parquet_writer(sink, SCHEMA, use_dictionary=repetitive) as file:
        file.write_table(table, row_group_size=1 << 17)
        file.add_key_value_metadata({FOOTER_KEY: msgspec.json.encode(footer)})


def read(path: StrPath) -> tuple[pa.Table, Ontology]:
    """The rows, and the ontology that they were built with: KG-FS's if another program wrote the file."""
    if not Path(path).is_file():
        raise UsageError(f"{path}: no such file")
    advice = "`mgcrs kg build` makes a graph from tables and corpora"
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            footer, name = (file.metadata.metadata or {}).get(FOOTER_KEY), f"the footer of {path}"
            stored = None if footer is None else decode_stored(footer, _Footer, FORMAT_VERSION, name)
            if missing := [name for name in SCHEMA.names if name not in file.schema_arrow.names]:
                raise DataError(f"{path} is not a graph: it lacks the columns {', '.join(missing)}; {advice}")
            table = file.read(SCHEMA.names).cast(SCHEMA)
        table.validate(full=True)
    except (pa.ArrowException, OSError) as error:
        raise DataError(f"{path} is damaged or not a graph ({error}); {advice}") from error
    for name in SCHEMA.names:
        if table[name].null_count:
            raise DataError(f"{path}: {table[name].null_count:,} rows have no {name}; {advice}")
    return table, stored.ontology if stored else Ontology.load()
