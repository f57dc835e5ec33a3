"""The data model, its Parquet store, validation, splits and statistics."""

from mgcrs_data.corpus.corpus import Corpus
from mgcrs_data.corpus.display import describe, find
from mgcrs_data.corpus.model import SPLITS, TYPES, Act, Dialogue, Item, ProfileEntry, Source, Triple, Turn
from mgcrs_data.corpus.overlaps import overlap
from mgcrs_data.corpus.splits import draw, split
from mgcrs_data.corpus.statistics import stats
from mgcrs_data.corpus.validation import validate

__all__ = [
    "SPLITS",
    "TYPES",
    "Act",
    "Corpus",
    "Dialogue",
    "Item",
    "ProfileEntry",
    "Source",
    "Triple",
    "Turn",
    "describe",
    "draw",
    "find",
    "overlap",
    "split",
    "stats",
    "validate",
]
