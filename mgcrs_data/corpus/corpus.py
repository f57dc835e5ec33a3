"""A corpus, as Python sees it."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, overload

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mgcrs_data.corpus.columns import SCHEMA, to_dialogues, violations
from mgcrs_data.corpus.model import SPLITS, Dialogue, Item, Source
from mgcrs_data.corpus.snapshot import Snapshot
from mgcrs_data.corpus.store import BATCH_ROWS, CorpusWriter, complete_catalogue, items_in, read_footer
from mgcrs_data.errors import DataError, UsageError
from mgcrs_data.output import CORPUS, StrPath, atomic_write

if TYPE_CHECKING:
    import pandas as pd


class Corpus:
    """Dialogues, held as compressed Parquet and decoded a batch at a time.

    It is a snapshot: replacing the file that it came from does not change it.
    """

    def __init__(self, parquet: bytes | Snapshot, name: str = "the corpus", split: str | None = None) -> None:
        self.name = name
        self._parquet = parquet if isinstance(parquet, Snapshot) else Snapshot(parquet)
        self._split = split
        try:
            file = self._open()
        except (pa.ArrowException, OSError) as error:
            is_parquet = self._parquet.reader.read_at(4, 0) == b"PAR1"
            hint = "is cut off or damaged" if is_parquet else "is not Parquet"
            raise DataError(f"{name} {hint}; `mgcrs convert` makes a corpus from raw files") from error
        self.footer = read_footer(file, name)
        columns = [column for column in file.schema_arrow.names if not column.startswith("__index_level_")]
        if missing := [column for column in SCHEMA.names if column not in columns]:
            raise DataError(f"{name} is not a corpus: it lacks the columns {', '.join(missing)}")
        if unknown := ", ".join(column for column in columns if column not in SCHEMA.names):
            raise DataError(f"{name} has columns that a corpus lacks: {unknown}; put them in extra")

    @staticmethod
    def file_of(path: StrPath) -> Path:
        """The file that `load` reads: `corpus.parquet` for `corpus.parquet@test`."""
        name = os.fspath(path)
        file, _, split = name.rpartition("@")
        names_a_split = file and not Path(name).exists() and (split in SPLITS or Path(file).is_file())
        return Path(file if names_a_split else name)

    @classmethod
    def load(cls, path: StrPath) -> Corpus:
        """Open a file, or one split of it as in `corpus.parquet@test`."""
        name = os.fspath(path)
        if cls.file_of(name) != Path(name):
            file, _, split = name.rpartition("@")
            return cls.load(file).select(split)
        if not Path(name).is_file():
            raise UsageError(f"{name}: no such file")
        return cls(Snapshot.of(Path(name)), name)

    @classmethod
    def from_dialogues(
        cls, dialogues: Iterable[Dialogue], sources: Iterable[Source] = (), catalogue: Iterable[Item] = ()
    ) -> Corpus:
        """A corpus of these dialogues. Items that they recommend are added to the catalogue."""
        with CorpusWriter((parquet := Snapshot()).file, sources, catalogue) as writer:
            writer.write(dialogues)
        return cls(parquet)

    def with_batches(self, batches: Iterable[pa.RecordBatch]) -> Corpus:
        """A corpus of other rows, with this one's sources and catalogue."""
        with CorpusWriter((parquet := Snapshot()).file, self.sources, self.catalogue) as writer:
            for batch in batches:
                writer.write_batch(batch)
        return Corpus(parquet, self.name)

    def save(self, path: StrPath) -> None:
        """Write the corpus, whole or not at all."""
        whole = self if self._split is None else self.with_batches(self.batches())
        with atomic_write(path, CORPUS) as file:
            whole._parquet.copy_to(file)

    def select(self, split: str) -> Corpus:
        """One split, with the catalogue of the whole file."""
        if split not in SPLITS:
            raise UsageError(f"{split!r} is not a split; the splits are {', '.join(SPLITS)}")
        present = set(self.column("split"))
        if split not in present:
            held = ", ".join(name for name in SPLITS if name in present) or "none"
            raise DataError(f"{self.name} has no {split} split (it has: {held}); `mgcrs split` makes splits")
        return Corpus(self._parquet, f"{self.name}@{split}", split)

    @property
    def sources(self) -> tuple[Source, ...]:
        return self.footer.sources if self.footer else ()

    @cached_property
    def catalogue(self) -> tuple[Item, ...]:
        """Every item that can be recommended."""
        if self.footer:
            return self.footer.catalogue
        batches = Corpus(self._parquet, self.name).batches()
        return complete_catalogue((), {item for batch in batches for item in items_in(batch)})

    def __len__(self) -> int:
        return len(self.column("split"))

    def __iter__(self) -> Iterator[Dialogue]:
        for batch in self.batches():
            yield from to_dialogues(batch)

    @overload
    def __getitem__(self, key: int | str) -> Dialogue: ...
    @overload
    def __getitem__(self, key: slice) -> Corpus: ...
    def __getitem__(self, key: int | str | slice) -> Dialogue | Corpus:
        """The dialogue at a position or with an id, or a slice as a corpus."""
        if isinstance(key, slice):
            return self.with_batches(self._table.take(np.arange(len(self))[key]).to_batches(BATCH_ROWS))
        row = self._rows[key] if isinstance(key, str) else range(len(self._table))[key]
        return to_dialogues(self._table.slice(row, 1).to_batches()[0].take([0]))[0]

    def filter(self, keep: Callable[[Dialogue], object]) -> Corpus:
        """The dialogues that pass a test, with this corpus's sources and catalogue."""
        return self.with_batches(b.filter([bool(keep(d)) for d in to_dialogues(b)]) for b in self.batches())

    @cached_property
    def _table(self) -> pa.Table:
        return pa.Table.from_batches(self.batches(), SCHEMA)

    @cached_property
    def _rows(self) -> dict[str | None, int]:
        return {id_: row for row, id_ in enumerate(self.column("id"))}

    def __repr__(self) -> str:
        return f"<Corpus {self.name}: {len(self)} dialogues>"

    def column(self, name: str) -> list[str | None]:
        """One text field of every dialogue, such as `id` or `split`, without decoding the rest."""
        return [value for batch in self.unchecked_batches([name]) for value in batch[name].to_pylist()]

    def turns(self) -> pd.DataFrame:
        """One row per turn, with its main act spread over `type`, `topic`, `attributes` and `goal`."""
        from mgcrs_data.corpus.frame import turn_frame

        return turn_frame(self.batches())

    def batches(self) -> Iterator[pa.RecordBatch]:
        """The rows as Arrow batches that meet the schema."""
        for batch in self.unchecked_batches():
            for (row, *path), problem in violations(batch):
                raise DataError(
                    f"{self.name}: dialogue {batch['id'][row]}: {'.'.join(map(str, path))} {problem}; "
                    "`mgcrs validate` lists every such error"
                )
            yield batch

    def unchecked_batches(self, columns: Iterable[str] = tuple(SCHEMA.names)) -> Iterator[pa.RecordBatch]:
        """The rows with the schema's Arrow types, whatever their values."""
        schema = pa.schema([SCHEMA.field(name) for name in dict.fromkeys([*columns, "split"])])
        try:
            file = self._open()
            # A batch that spanned row groups could outgrow the 2 GB that one of Arrow's text columns holds.
            groups = (
                file.iter_batches(BATCH_ROWS, [group], schema.names, use_threads=False)
                for group in range(file.num_row_groups)
            )
            for batch in chain.from_iterable(groups):
                batch.validate(full=True)
                if batch.schema != schema:
                    batch = batch.select(schema.names).cast(schema)
                if self._split:
                    # Comparing with a Python string would make pyarrow import pandas.
                    batch = batch.filter(pc.match_like(batch["split"], self._split))
                if batch.num_rows:
                    yield batch
        except (pa.ArrowException, OSError) as error:
            raise DataError(f"{self.name} is damaged, or its columns have other types: {error}") from error

    def _open(self) -> pq.ParquetFile:
        return pq.ParquetFile(self._parquet.reader, pre_buffer=False, page_checksum_verification=True)
