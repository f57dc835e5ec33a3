"""Text columns as small integers, so that a rule runs once per distinct string and the rest is numpy."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


class Coded(NamedTuple):
    """Row `i` of a column is `words[codes[i]]`."""

    codes: Ints
    words: pa.Array

    @classmethod
    def of(cls, column: pa.Array | pa.ChunkedArray) -> Coded:
        """Words are numbered in the order in which they first occur."""
        encoded = pc.dictionary_encode(column)
        if isinstance(encoded, pa.ChunkedArray):
            encoded = encoded.combine_chunks()
        return cls(encoded.indices.to_numpy(), encoded.dictionary)

    @classmethod
    def constant(cls, word: str, rows: int) -> Coded:
        return cls(np.broadcast_to(np.int32(0), rows), strings([word]))

    @classmethod
    def concat(cls, parts: Sequence[Coded]) -> Coded:
        merged = cls.of(pa.chunked_array([part.words for part in parts]))
        if len(merged.words) == 1:
            return cls.constant(merged.words[0].as_py(), sum(len(part.codes) for part in parts))
        recodings = np.split(merged.codes, np.cumsum([len(part.words) for part in parts[:-1]]))
        codes = [recoding[part.codes] for recoding, part in zip(recodings, parts, strict=True)]
        return cls(np.concatenate(codes), merged.words)

    def reworded(self, words: pa.Array) -> Coded:
        """The column with each word replaced. Words that become equal get one code."""
        if words.equals(self.words):
            return self
        merged = Coded.of(words)
        return Coded(merged.codes[self.codes], merged.words)

    def renamed(self, rename: Callable[[str], str]) -> Coded:
        return self.reworded(strings([rename(word) for word in self.words.to_pylist()]))

    def replaced(self, rows: Ints, other: Coded) -> Coded:
        """The column with `other` in these rows."""
        if not len(rows):
            return self
        codes = self.codes.copy()
        codes[rows] = other.codes + len(self.words)
        merged = Coded.of(pa.concat_arrays([self.words, other.words]))
        return Coded(merged.codes[codes], merged.words)

    def sorted(self) -> Coded:
        """The same column, with codes that order as their words do."""
        order = pc.sort_indices(self.words).to_numpy()
        ranks = np.empty(len(order), np.int32)
        ranks[order] = np.arange(len(order))
        return Coded(ranks[self.codes], self.words.take(order))

    def where(self, test: Callable[[str], object]) -> Mask:
        """Which rows hold a word that passes the test."""
        passes: Mask = np.array([bool(test(word)) for word in self.words.to_pylist()], bool)
        return passes[self.codes]

    def take(self, rows: Ints | Mask | slice) -> Coded:
        codes = self.codes[rows]
        return Coded(np.broadcast_to(np.int32(0), len(codes)) if len(self.words) == 1 else codes, self.words)

    def text(self) -> pa.Array:
        return self.words.take(np.ascontiguousarray(self.codes))

    def tolist(self) -> list[str]:
        words: list[str] = self.text().to_pylist()
        return words


def strings(words: list[str]) -> pa.Array:
    return pa.array(words, pa.string())


def mask(flags: pa.Array | pa.ChunkedArray) -> Mask:
    return np.asarray(flags.to_numpy(zero_copy_only=False), bool)


def firsts(*columns: Ints) -> Mask:
    """Which rows differ from the row above in any column."""
    first = np.zeros(len(columns[0]), bool)
    first[:1] = True
    for column in columns:
        first[1:] |= column[1:] != column[:-1]
    return first


def bounds(first: Mask) -> Ints:
    """Where each run of rows starts, and where the last one ends."""
    return np.append(np.flatnonzero(first), len(first))


def combined(*columns: Coded) -> Ints:
    """One number a row that is equal, and orders, as the codes of the columns do together."""
    key, size = np.zeros(len(columns[0].codes), np.int64), 1
    for column in columns:
        if size * len(column.words) >= 2**63:
            key, size = np.unique(key, return_inverse=True)[1], len(key)
        key *= len(column.words)
        key += column.codes
        size *= len(column.words)
    return key


def distinct(*columns: Coded) -> tuple[Ints, list[tuple[str, ...]]]:
    """The distinct rows of these columns, and for each row the number of the one that it equals."""
    codes, keys = Coded.of(pa.array(combined(*columns)))
    examples = np.empty(len(keys), np.int32)
    examples[codes] = np.arange(len(codes), dtype=np.int32)
    return codes, list(zip(*(column.take(examples).tolist() for column in columns), strict=True))


def spans(starts: Ints, lengths: Ints) -> Ints:
    """Every index of these ranges, one range after another."""
    indices: Ints = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())
    return indices
