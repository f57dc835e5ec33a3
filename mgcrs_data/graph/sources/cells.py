"""The values in a table's cell, which may be a list."""

import ast
import re
from contextlib import suppress
from functools import cached_property
from itertools import batched, chain, pairwise

import numpy as np
import pyarrow as pa

from mgcrs_data.files.inputs import storable
from mgcrs_data.graph.codes import Coded, Ints, spans
from mgcrs_data.graph.ontology import Relation
from mgcrs_data.graph.sources.sheets import LIST_BREAK, as_text

_LIST_LITERAL = re.compile(r"""[\[{(]\s*(?:['"].*['"][\s,]*)?[\]})]|set\(\)""", re.DOTALL)
# No mark cuts within these: brackets, thousands, N/A, &amp; and what follows the comma of `Downey, Jr.`
_WHOLE = (
    r"《[^《》]*》|“[^“”]*”|[(（][^()（）]*[)）]|\d(?:,\d{3})+(?!\d)|\b[A-Za-z]/[A-Za-z]\b|&(?:amp|nbsp|quot|#\d+);"
    r"|, ?(?:[JS]r|I{2,3}|IV|Inc|Ltd|LLC|Co|Ph\.?D|M\.D|(?:The|An?)(?=\s*(?:$|[,/|;])))\b|, (?=the )"
)
_MAY_HAVE_A_WHOLE = re.compile(r"[《“(（,&A-Za-z]")
_LETTER_OR_DIGIT = re.compile(r"[0-9A-Za-z\u00c0-\u1fff]")
_IN_NAMES = ("/", ",，")
"""The marks that a name may have in it, the likelier separator first."""
_FULL_NAME = re.compile(r"[^\x00-\u2e7f]|^(?!.* (?:&|and) ).*\S\s+\S*[^\W\d_]{2}")


def split(column: Coded, relation: Relation | None = None) -> tuple[Ints, Coded]:
    """The values in each cell, and the row that each is from. An empty cell gives one empty value."""
    texts = column.words.to_pylist()
    marks = relation.separators if relation and relation.many else ""
    cutter = _NameCutter(marks, texts) if relation and relation.kind in ("entity", "name") else _Marks(marks)
    lists = (list(filter(None, map(str.strip, _list(text) or cutter.cut(text)))) for text in texts)
    cells = pa.array((values or [""] for values in lists), pa.list_(pa.string()))
    if len(cells.values) == len(cells):
        return np.arange(len(column.codes)), column.reworded(cells.values)
    offsets = cells.offsets.to_numpy()
    lengths = np.diff(offsets)[column.codes]
    values = Coded.of(cells.values).take(spans(offsets[column.codes], lengths))
    return np.repeat(np.arange(len(lengths)), lengths), values


def _list(cell: str) -> list[str] | None:
    """The elements of a cell that is a list in its file, or is written as Python writes one."""
    if _LIST_LITERAL.fullmatch(cell.strip()):
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            if isinstance(literal := ast.literal_eval(cell.strip()), list | set | tuple):
                return sorted(storable(as_text(part)) for part in literal) or [""]
    return cell.split(LIST_BREAK) if LIST_BREAK in cell else None


class _Marks:
    """Cuts at each of some characters, and at whatever the pattern `also` finds."""

    def __init__(self, marks: str, also: str = "") -> None:
        separator = "|".join(filter(None, [*map(re.escape, marks), also])) or "(?!)"
        self._every, self._outside = re.compile(separator), re.compile(f"{_WHOLE}|({separator})")

    def cut(self, cell: str) -> list[str]:
        parts = self._every.split(cell)
        if len(parts) == 1 or not _MAY_HAVE_A_WHOLE.search(cell):
            return parts
        separators = (found.span() for found in self._outside.finditer(cell) if found[1])
        limits = [0, *chain.from_iterable(separators), None]
        return [cell[start:end] for start, end in batched(limits, 2, strict=True)]


class _NameCutter:
    """Cuts a list of names at one kind of mark, so that AC/DC and `Earth, Wind & Fire` stay whole.

    A comma or a bare slash cuts only a cell with no plainer mark, and only between names: Chinese ones, those
    of several words, and those that the column has elsewhere.
    """

    def __init__(self, marks: str, column: list[str]) -> None:
        plain = "".join(mark for mark in marks if mark not in "".join(_IN_NAMES))
        self._plain, self._column = _Marks(plain, r"\s/\s" if "/" in marks else ""), column
        self._doubtful = [_Marks("".join(mark for mark in kind if mark in marks)) for kind in _IN_NAMES]

    def cut(self, cell: str) -> list[str]:
        if len(parts := self._plain.cut(cell)) > 1:
            return parts
        for kind in self._doubtful:
            # A list in Chinese alone needs no closer look.
            if len(parts := kind.cut(cell)) > 1 and not _LETTER_OR_DIGIT.search(cell):
                return parts
            # `Tom Hanks, Zendaya` is a list in a column of lists. On its own it could be `Le Guin, Ursula`.
            if (share := self._share(parts)) > 0.5 or (share and kind in self._listing):
                return parts
        return [cell]

    def _share(self, parts: list[str]) -> float:
        """Of the parts that look like whole names; none if there is one part, or a number is cut."""
        if len(parts) < 2 or any(a[-1:].isdigit() and b[:1].isdigit() for a, b in pairwise(parts)):
            return 0
        names = [name for part in parts if (name := part.strip())]
        whole = sum(bool(_FULL_NAME.search(name)) or name in self._known for name in names)
        return whole / max(len(names), 1)

    @cached_property
    def _known(self) -> set[str]:
        return {part.strip() for cell in self._column for part in self._plain.cut(cell)}

    @cached_property
    def _listing(self) -> list[_Marks]:
        """The marks at which some cell of the column is plainly a list."""
        return [k for k in self._doubtful if any(self._share(k.cut(cell)) > 0.5 for cell in self._column)]
