"""A backbone's tokens, and after them ours. No id is assumed: each comes from the tokenizer."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor

from mgcrs_data.errors import UsageError
from mgcrs_data.models.neural.spelling import SPELLING, Token, spelling_for

_RESERVED = re.compile(r"\[unused\d+\]|<[ST]>")


class Vocabulary:
    """Added tokens are not the tokenizer's, so no text can pose as one, and 30,000 items cost no time."""

    def __init__(self, tokenizer: Any, added: Iterable[Token] = SPELLING) -> None:
        self._spelling = spelling_for(tokenizer)
        self._ids = {Token("piece", piece): id_ for piece, id_ in self._spelling.known.items()}
        self.first_added = max(self._ids.values()) + 1
        self._tokens = {id_: token for token, id_ in self._ids.items()}
        self._special = set(tokenizer.all_special_ids)
        self._unknown: int | None = tokenizer.unk_token_id
        self.added: list[Token] = []
        # What an added token's embedding starts from.
        self.names: dict[int, tuple[int, ...]] = {}
        self._growing = False
        self.encode = lru_cache(maxsize=1 << 17)(self._encode)
        for token in added:
            self.add(token)
        # What the tokenizer puts around a text, such as [CLS] and [SEP].
        wrapped = tokenizer("a", return_special_tokens_mask=True)
        ids, special = wrapped["input_ids"], wrapped["special_tokens_mask"]
        self.opening: list[int] = ids[: special.index(0)]
        self.closing: list[int] = ids[len(ids) - special[::-1].index(0) :]
        self.end: int = self.closing[0] if self.closing else tokenizer.eos_token_id
        if self.end is None:
            raise UsageError(f"the tokenizer of {tokenizer.name_or_path} has no token that ends a text")

    def __len__(self) -> int:
        return self.first_added + len(self.added)

    def add(self, token: Token, name: str = "") -> int:
        if token not in self._ids:
            spelled = tuple(id_ for id_ in self.encode(name) if id_ < self.first_added) if name else ()
            id_ = self._ids[token] = len(self)
            self._tokens[id_], self.names[id_] = token, spelled
            self.added.append(token)
        return self._ids[token]

    @contextmanager
    def growing(self) -> Iterator[None]:
        """Inside the block, a token that is missing is added."""
        self.encode.cache_clear()
        self._growing = True
        try:
            yield
        finally:
            self._growing = False

    def find(self, token: Token, name: str = "") -> int | None:
        return self.add(token, name) if self._growing else self._ids.get(token)

    def _encode(self, text: str) -> tuple[int, ...]:
        ids = (self.find(token) for token in self._spelling.cut(" ".join(text.split())))
        return tuple(known for id_ in ids if (known := self._unknown if id_ is None else id_) is not None)

    def token(self, id_: int) -> Token:
        return self._tokens[id_]

    def decode(self, ids: Sequence[int]) -> str:
        return self._spelling.join([self._tokens[id_] for id_ in ids])

    def ids_of(self, kind: str) -> list[int]:
        return [id_ for id_, token in enumerate(self.added, self.first_added) if token.kind == kind]

    def sayable(self, marks: bool) -> Tensor:
        """Which tokens a text may hold: never [UNK], padding or an item."""
        kinds = {"piece", "character", "spelling", *["mark"] * marks}
        allowed = torch.zeros(len(self), dtype=torch.bool)
        ids = [
            i
            for i, token in self._tokens.items()
            if token.kind in kinds and not _RESERVED.fullmatch(token.key)
        ]
        allowed[ids] = True
        allowed[list(self._special)] = False
        allowed[self.end] = True
        return allowed
