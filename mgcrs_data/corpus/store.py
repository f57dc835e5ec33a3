"""The Parquet file of a corpus: its footer, and writing it as a stream."""

from collections.abc import Iterable
from typing import BinaryIO, Self

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from mgcrs_data import __version__
from mgcrs_data.corpus.columns import SCHEMA, flatten, lines_to_batch
from mgcrs_data.corpus.model import Dialogue, Item, Source
from mgcrs_data.versions import decode_stored

FORMAT_VERSION = 1
FOOTER_KEY = b"mgcrs_data.corpus"
BATCH_ROWS = 512
_BATCH_BYTES = 16 * 2**20


class Footer(msgspec.Struct, frozen=True):
    """What a file says of itself, as JSON in the Parquet footer."""

    format_version: int
    converter_version: str
    sources: tuple[Source, ...]
    catalogue: tuple[Item, ...]


def read_footer(file: pq.ParquetFile, name: str) -> Footer | None:
    """The footer, or None if a program that drops footers, such as pandas, wrote the file."""
    text = (file.metadata.metadata or {}).get(FOOTER_KEY)
    return None if text is None else decode_stored(text, Footer, FORMAT_VERSION, f"the footer of {name}")


def items_in(batch: pa.RecordBatch) -> set[Item]:
    """The items that the dialogues of a batch recommend."""
    items = flatten(batch["turns"], "items")
    return set(map(Item, items.field("id").to_pylist(), items.field("name").to_pylist(), strict=True))


def complete_catalogue(own: Iterable[Item], recommended: Iterable[Item]) -> tuple[Item, ...]:
    """The source's catalogue, then what it lacks, sorted so that the order says nothing of the dialogues."""
    catalogue: dict[str, Item] = {}
    for item in (*own, *sorted(recommended)):
        catalogue.setdefault(item.id, item)
    return tuple(catalogue.values())


def parquet_writer(sink: BinaryIO, schema: pa.Schema, **options: object) -> pq.ParquetWriter:
    """Without a stored Arrow schema, pyarrow hands the footer on to the tables that it reads."""
    options |= {"store_schema": False, "write_statistics": False, "write_page_checksum": True}
    return pq.ParquetWriter(sink, schema, compression="zstd", **options)


class CorpusWriter:
    """Streams dialogues into `sink`. The footer takes `sources` and `catalogue` as they are at the end."""

    def __init__(
        self, sink: BinaryIO, sources: Iterable[Source] = (), catalogue: Iterable[Item] = ()
    ) -> None:
        self.sources = list(sources)
        self.catalogue = list(catalogue)
        self.count = 0
        self._recommended: set[Item] = set()
        self._file = parquet_writer(sink, SCHEMA)

    def write(self, dialogues: Iterable[Dialogue]) -> None:
        encode, lines, size = msgspec.json.Encoder().encode, list[bytes](), 0
        for dialogue in dialogues:
            lines.append(encode(dialogue))
            size += len(lines[-1])
            if len(lines) == BATCH_ROWS or size > _BATCH_BYTES:
                self.write_batch(lines_to_batch(lines))
                lines, size = [], 0
        if lines:
            self.write_batch(lines_to_batch(lines))

    def write_batch(self, batch: pa.RecordBatch) -> None:
        if batch.num_rows:
            self._file.write_batch(batch)
            self._recommended |= items_in(batch)
            self.count += batch.num_rows

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        with self._file:
            if error is None:
                catalogue = complete_catalogue(self.catalogue, self._recommended)
                footer = Footer(FORMAT_VERSION, __version__, tuple(dict.fromkeys(self.sources)), catalogue)
                self._file.add_key_value_metadata({FOOTER_KEY: msgspec.json.encode(footer)})
