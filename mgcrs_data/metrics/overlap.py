"""What outputs share with their references, counted for many pairs at once."""

import sys
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq

from mgcrs_data.metrics.numbering import Numbered, Numbering
from mgcrs_data.metrics.tally import Distinct, Integers
from mgcrs_data.metrics.tokens import Tokenizer

# A pair's number, two token numbers and one more bit make one 63-bit sort key.
_PAIR_BITS, _TOKEN_BITS = 10, 26
_CODE_POINTS = sys.maxunicode + 1


class Overlap(NamedTuple):
    """Counts, one per pair. A shared n-gram counts as often as the side that has fewer of it has it."""

    output_length: Integers
    reference_length: Integers
    unigrams: Integers
    bigrams: Integers
    subsequence: Integers  # The length of the longest common one.


def overlap(
    outputs: Sequence[str], references: Sequence[str], tokenize: Tokenizer
) -> tuple[Overlap, list[Distinct]]:
    """The counts of each pair, and the unigrams and the bigrams of the outputs."""
    if len(outputs) != len(references):
        raise ValueError(f"{len(outputs)} outputs for {len(references)} references")
    numbering, counts, written = Numbering(tokenize), [], []
    for start in range(0, max(1, len(outputs)), 2**_PAIR_BITS):
        ours, theirs = (numbering(texts[start : start + 2**_PAIR_BITS]) for texts in (outputs, references))
        shared = [_shared(_ngrams(ours, n), _ngrams(theirs, n), len(ours.lengths)) for n in (1, 2)]
        sequences = (_sequences(texts, len(numbering)) for texts in (ours, theirs))
        common = np.fromiter(map(LCSseq.similarity, *sequences, strict=True), np.int64)
        counts.append(np.stack([ours.lengths, theirs.lengths, *shared, common]))
        written.append(ours)
    whole = Numbered(*map(np.concatenate, zip(*written, strict=True)))
    return Overlap(*np.hstack(counts)), [_ngrams(whole, 1), _ngrams(whole, 2)]


def _ngrams(texts: Numbered, order: int) -> Distinct:
    owners = np.repeat(np.arange(len(texts.lengths)), texts.lengths)
    if order == 1:
        return Distinct(texts.tokens, owners)
    within = owners[:-1] == owners[1:]
    return Distinct((texts.tokens[:-1] << _TOKEN_BITS | texts.tokens[1:])[within], owners[1:][within])


def _sequences(texts: Numbered, vocabulary: int) -> list[Sequence[object]]:
    whole: Sequence[object]
    if vocabulary <= _CODE_POINTS:  # RapidFuzz reads a string much faster than a list.
        whole = texts.tokens.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
    else:
        whole = texts.tokens.tolist()
    return [whole[start:end] for start, end in pairwise([0, *texts.lengths.cumsum().tolist()])]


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
