"""What outputs share with their references, counted for many pairs at once."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq

from mgcrs_data.metrics.tally import Distinct, Integers
from mgcrs_data.metrics.tokens import Tokenizer

# A pair's number, two token numbers and one more bit make one 63-bit sort key.
_PAIR_BITS, _TOKEN_BITS = 10, 26


class Overlap(NamedTuple):
    """Counts, one per pair. A shared n-gram counts as often as the side that has fewer of it has it."""

    output_length: Integers
    reference_length: Integers
    unigrams: Integers
    bigrams: Integers
    subsequence: Integers  # The length of the longest common one.


class _Texts(NamedTuple):
    """The token numbers of several texts, end to end."""

    tokens: Integers
    lengths: Integers

    def ngrams(self, order: int) -> Distinct:
        texts = np.repeat(np.arange(len(self.lengths)), self.lengths)
        if order == 1:
            return Distinct(self.tokens, texts)
        within = texts[:-1] == texts[1:]
        return Distinct((self.tokens[:-1] << _TOKEN_BITS | self.tokens[1:])[within], texts[1:][within])

    def sequences(self, as_text: bool) -> list[Sequence[object]]:
        whole: Sequence[object]
        if as_text:
            whole = self.tokens.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
        else:
            whole = self.tokens.tolist()
        return [whole[start:end] for start, end in pairwise([0, *self.lengths.cumsum().tolist()])]


def overlap(
    outputs: Sequence[str], references: Sequence[str], tokenize: Tokenizer
) -> tuple[Overlap, list[Distinct]]:
    """The counts of each pair, and the unigrams and the bigrams of the outputs."""
    if len(outputs) != len(references):
        raise ValueError(f"{len(outputs)} outputs for {len(references)} references")
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    counts, written = [], []
    for start in range(0, max(1, len(outputs)), 2**_PAIR_BITS):
        ours, theirs = (
            _numbered(texts[start : start + 2**_PAIR_BITS], tokenize, numbers)
            for texts in (outputs, references)
        )
        shared = [_shared(ours.ngrams(n), theirs.ngrams(n), len(ours.lengths)) for n in (1, 2)]
        as_text = len(numbers) <= sys.maxunicode  # RapidFuzz reads a string much faster than a list.
        common = np.fromiter(map(LCSseq.similarity, ours.sequences(as_text), theirs.sequences(as_text)), int)
        counts.append(np.stack([ours.lengths, theirs.lengths, *shared, common]))
        written.append(ours)
    whole = _Texts(*map(np.concatenate, zip(*written, strict=True)))
    return Overlap(*np.hstack(counts)), [whole.ngrams(1), whole.ngrams(2)]


def _numbered(texts: Sequence[str], tokenize: Tokenizer, numbers: defaultdict[str, int]) -> _Texts:
    tokens: list[int] = []
    ends = [0]
    for text in texts:
        tokens += map(numbers.__getitem__, tokenize(text))
        ends.append(len(tokens))
    return _Texts(np.fromiter(tokens, np.int64, len(tokens)), np.diff(ends))


def _shared(ours: Distinct, theirs: Distinct, pairs: int) -> Integers:
    """Sorting brings a pair's copies of an n-gram together; the lowest bit tells whose each is."""
    sides = enumerate((ours, theirs))
    keys = np.concatenate([(one.examples << 2 * _TOKEN_BITS | one.grams) << 1 | side for side, one in sides])
    keys.sort()
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    copies, distinct = np.diff(starts, append=len(keys)), keys[starts]
    both = np.flatnonzero(distinct[:-1] ^ distinct[1:] == 1)
    clipped = np.minimum(copies[both], copies[both + 1])
    return np.bincount(distinct[both] >> 2 * _TOKEN_BITS + 1, clipped, pairs).astype(np.int64)
