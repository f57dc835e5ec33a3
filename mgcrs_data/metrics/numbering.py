"""Texts as arrays of token numbers."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from mgcrs_data.metrics.tally import Integers
from mgcrs_data.metrics.tokens import TOKEN, Tokenizer, normalize, tokenize

# What a character is, unless it is a token of its own and so has that token's number.
_UNSEEN, _GAP, _IN_RUN = -1, -2, -3


class Numbered(NamedTuple):
    """The token numbers of several texts, end to end."""

    tokens: Integers
    lengths: Integers


class Numbering:
    """Gives each token one number, in whichever call it comes."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._numbers: defaultdict[str, int] = defaultdict(count().__next__)
        self._characters = np.full(sys.maxunicode + 1 if tokenizer is tokenize else 0, _UNSEEN, np.int32)

    def __len__(self) -> int:
        return len(self._numbers)

    def __call__(self, texts: Sequence[str]) -> Numbered:
        if self._tokenizer is tokenize:
            return self._standard(list(map(normalize, texts)))
        tokens = list(map(self._tokenizer, texts))
        numbers = np.fromiter(map(self._numbers.__getitem__, chain.from_iterable(tokens)), np.int64)
        return Numbered(numbers, np.fromiter(map(len, tokens), np.int64))

    def _standard(self, texts: list[str]) -> Numbered:
        """The tokens of `tokenize`, without making a Python object of each Chinese character."""
        whole = " ".join(["", *texts, ""])
        codes = np.frombuffer(whole.encode("utf-32-le", "surrogatepass"), "<u4")
        for code in set(codes[self._characters[codes] == _UNSEEN].tolist()):
            # Written twice, a character gives no token, one run, or two tokens.
            found = len(TOKEN.findall(chr(code) * 2))
            self._characters[code] = self._numbers[chr(code)] if found == 2 else _IN_RUN if found else _GAP
        numbers = self._characters[codes]
        edges = np.flatnonzero(np.diff(numbers == _IN_RUN)) + 1
        starts, ends = edges[::2], edges[1::2]
        runs = map(whole.__getitem__, map(slice, starts.tolist(), ends.tolist(), strict=True))
        numbers[starts] = np.fromiter(map(self._numbers.__getitem__, runs), np.int32, len(starts))
        places = np.flatnonzero(numbers >= 0)
        spaces = np.cumsum([0, *(len(text) + 1 for text in texts)])
        return Numbered(numbers[places].astype(np.int64), np.diff(places.searchsorted(spaces)))
