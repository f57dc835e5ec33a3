"""Each kind of source, read into claims."""

import logging
import os
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from mgcrs_data import files
from mgcrs_data.corpus import Corpus
from mgcrs_data.errors import DataError
from mgcrs_data.graph.sources import bases, sheets
from mgcrs_data.graph.sources.claims import Claims
from mgcrs_data.graph.sources.corpora import corpus_claims
from mgcrs_data.graph.sources.layout import Reading, layout
from mgcrs_data.graph.sources.tables import table_claims
from mgcrs_data.output import StrPath

__all__ = ["Reading", "read_source"]

_JSON_SUFFIXES = frozenset({".json", ".jsonl", ".ndjson"})
log = logging.getLogger(__name__)


def read_source(source: StrPath | Corpus, reading: Reading) -> Iterator[Claims]:
    """The claims of a corpus, or of a file, folder or archive."""
    if not isinstance(source, Corpus) and "@" in os.fspath(source) and not Path(source).exists():
        source = Corpus.load(source)
    if isinstance(source, Corpus):
        yield corpus_claims(source, reading)
        return
    with files.find_inputs(source, reading.encoding, reading.separator) as found:
        for file in found:
            try:
                yield from _read_file(file, reading)
            except files.NoHeaderError as error:
                if file.named:
                    raise
                log.warning(f"passed over: {error}")


def _read_file(file: files.InputFile, reading: Reading) -> Iterator[Claims]:
    stem = file.relative.stem.lower()
    if file.head(4) == b"PAR1":
        yield from _read_parquet(file, reading)
    elif file.suffix == ".json" and stem in layout().risawoz:
        yield from bases.risawoz_claims(file, layout().risawoz[stem], reading)
    elif file.suffix == ".json" and bases.is_kdconv(file):
        yield bases.kdconv_claims(file, reading)
    elif file.suffix in _JSON_SUFFIXES:
        yield from table_claims(sheets.from_records(file, files.json_records(file), reading), reading)
    elif file.named or file.suffix in files.TABLE_SUFFIXES:
        for sheet in sheets.from_tables(file, reading):
            yield from table_claims(sheet, reading)


def _read_parquet(file: files.InputFile, reading: Reading) -> Iterator[Claims]:
    try:
        with pq.ParquetFile(file.path) as parquet:
            if "turns" in parquet.schema_arrow.names:
                yield corpus_claims(Corpus(file.path.read_bytes(), file.name), reading)
            else:
                yield from table_claims(sheets.from_arrow(file, parquet.read(), reading), reading)
    except (pa.ArrowException, OSError) as error:
        raise DataError(f"{file.name} is cut off or damaged: {error}") from error
