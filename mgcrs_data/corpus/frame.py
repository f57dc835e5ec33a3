"""A corpus as a flat DataFrame."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa

from mgcrs_data.corpus.columns import SCHEMA


def turn_frame(batches: Iterable[pa.RecordBatch]) -> pd.DataFrame:
    """One row per turn: its dialogue, its number, its own fields, and the fields of its main act."""
    flat = [_flat(batch) for batch in batches] or [_flat(pa.RecordBatch.from_pylist([], SCHEMA))]
    frame: pd.DataFrame = pa.Table.from_batches(flat).to_pandas()
    return frame


def _flat(batch: pa.RecordBatch) -> pa.RecordBatch:
    turns = batch["turns"].flatten()
    lengths = batch["turns"].value_lengths().to_numpy()
    rows = np.repeat(np.arange(len(lengths)), lengths)
    acts = turns.field("acts")
    offsets = acts.offsets.to_numpy()
    main = acts.values.take(pa.array(offsets[:-1], mask=np.diff(offsets) == 0))
    columns = {"dialogue": batch["id"].take(rows)}
    columns |= {name: batch[name].take(rows) for name in ("corpus", "language", "split")}
    columns["turn"] = np.arange(len(rows)) - (lengths.cumsum() - lengths)[rows]
    columns |= {name: turns.field(name) for name in ("speaker", "text")}
    columns |= dict(zip(main.type.names, main.flatten(), strict=True))
    columns |= {name: turns.field(name) for name in turns.type.names if name not in columns}
    return pa.record_batch(columns)
