"""Text as pieces that remember their spelling, so that capitals and rare characters survive."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple
from zlib import crc32

from mgcrs_data.models.neural.spelling import spelling_for
from mgcrs_data.models.slots import template

MOST_FACTS = 5
_GIST = 16
_NAMED_SLOTS = ("item", "topic", "second topic", "last topic", "topic before last", "name", "home", "time")
PLACEHOLDERS = (*_NAMED_SLOTS, *(f"{end} {n}" for end in ("object", "subject") for n in range(MOST_FACTS)))
_MARKS = ("start", "trait", "user", "understood", "plan", "act", "attribute", "reply", "end", "unknown")
_SPECIALS = (*_MARKS, *PLACEHOLDERS)
# Labels share their embeddings by a hash, so that a new corpus needs no new rows.
_LABELS = 4096
NEW_TOKENS = len(_SPECIALS) + _LABELS
# No corpus text starts with this, so text cannot pose as a special piece.
_SPECIAL = "\0"
_LOOK_ALIKES = str.maketrans("“”‘’…—\0", "\"\"''.- ")


class Piece(NamedTuple):
    """A token of the backbone, or past its vocabulary a special one. `text` has the space before it.

    A special piece can carry a label or a name as its `gist`: tokens whose embeddings are added to its own.
    That costs one position where spelling the label out would cost many.
    """

    id: int
    text: str
    gist: tuple[int, ...] = ()

    @property
    def special(self) -> str | None:
        return self.text.lstrip()[1:] if self.text.lstrip().startswith(_SPECIAL) else None


class PieceTokenizer:
    """Cuts text into pieces with a Hugging Face tokenizer, and joins pieces into text."""

    def __init__(self, tokenizer: Any, vocabulary_size: int, language: str) -> None:
        self._spelling = spelling_for(tokenizer)
        self._first_special = vocabulary_size
        self._space = "" if language == "zh" else " "
        self._cut = lru_cache(maxsize=65536)(self._cut_anew)

    def special(self, name: str, gist: str = "", space: str = "") -> Piece:
        ids = tuple(piece.id for piece in self.cut(gist, _GIST))
        return Piece(self._first_special + _SPECIALS.index(name), space + _SPECIAL + name, ids)

    def label(self, kind: str, name: str) -> Piece:
        """A goal or an attribute: an embedding of its own, with its name as the gist."""
        return self.special(kind, name)._replace(id=self._label_id(f"{kind} {name}"))

    def flagged(self, name: str, flags: Iterable[str]) -> Piece:
        """A mark that carries an embedding for each flag."""
        return self.special(name)._replace(gist=tuple(map(self._label_id, flags))[: 2 * _GIST])

    def _label_id(self, label: str) -> int:
        return self._first_special + len(_SPECIALS) + crc32(label.encode(errors="replace")) % _LABELS

    def placeholder(self, name: str, gist: str = "") -> Piece:
        return self.special(name, gist, self._space)

    def cut(self, text: str, most: int) -> tuple[Piece, ...]:
        return self._cut(self._space + text[: 16 * most])[:most]

    def cut_reply(self, text: str, slots: Mapping[str, str]) -> list[Piece]:
        """A reply's pieces, with a placeholder for each value that it repeats."""
        pieces: list[Piece] = []
        space = self._space
        for part in template(text, slots, loosely=False):
            if part.slot:
                pieces.append(self.special(part.slot, space=space))
            else:
                pieces += self._cut(space + part.text)
            space = " " if part.text[-1].isspace() else ""
        return pieces

    def _cut_anew(self, text: str) -> tuple[Piece, ...]:
        return tuple(
            Piece(self._spelling.known[piece], " " * text[start - 1 : start].isspace() + text[start:end])
            for piece, start, end in self._spelling.pieces(text.translate(_LOOK_ALIKES))
        )


def joined(pieces: list[Piece], values: Mapping[str, str]) -> str:
    """The text of a reply, with its placeholders filled."""
    spelled = (p.text.partition(_SPECIAL)[0] + values[p.special] if p.special else p.text for p in pieces)
    return "".join(spelled).strip()
