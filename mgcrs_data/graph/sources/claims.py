"""What the sources say, before any of it is merged or dropped."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mgcrs_data.graph.codes import Coded, Ints, Mask, strings

REJECT_COLUMNS = ("rule", "domain", "subject", "relation", "object", "source", "where")


class Claim(NamedTuple):
    """One row of a source, or one value in a cell of a wide table."""

    subject: str
    relation: str
    object: str
    source: str
    file: str
    domain: str = ""
    hint: str = ""
    """A domain that the file's name suggests."""
    id: str = ""
    year: str = ""
    """With `id`, what tells the subject from its namesakes."""
    rule: str = ""
    """Why it is dropped; empty while it stands."""


@dataclass
class Claims:
    """Many of `Claim`, by column. `line` is 0 where a source has no lines."""

    subject: Coded
    relation: Coded
    object: Coded
    source: Coded
    file: Coded
    domain: Coded
    hint: Coded
    id: Coded
    year: Coded
    rule: Coded
    line: Ints

    @classmethod
    def of(cls, line: Ints, **columns: Coded | str) -> Claims:
        """A string stands for every row, and a column that is left out is empty."""
        given = (columns.get(name, "") for name in Claim._fields)
        coded = [Coded.constant(column, len(line)) if isinstance(column, str) else column for column in given]
        return cls(**dict(zip(Claim._fields, coded, strict=True)), line=line)

    @classmethod
    def from_rows(cls, rows: Iterable[Claim], lines: Sequence[int] = ()) -> Claims:
        listed = list(rows)
        columns = {name: Coded.of(strings([r[i] for r in listed])) for i, name in enumerate(Claim._fields)}
        return cls.of(np.array(lines) if lines else np.zeros(len(listed), np.int32), **columns)

    @classmethod
    def concat(cls, parts: Sequence[Claims]) -> Claims:
        if len(parts) < 2:
            return parts[0] if parts else cls.from_rows([])
        columns = {name: Coded.concat([getattr(part, name) for part in parts]) for name in Claim._fields}
        return cls.of(np.concatenate([part.line for part in parts]), **columns)

    def __len__(self) -> int:
        return len(self.line)

    def take(self, rows: Ints) -> Claims:
        return Claims.of(self.line[rows], **{name: getattr(self, name).take(rows) for name in Claim._fields})

    def standing(self) -> Mask:
        return self.rule.where(lambda rule: not rule)

    def reject(self, rows: Ints | Mask, rule: str) -> None:
        """Drop these rows. One that is dropped already keeps its first rule."""
        chosen = np.zeros(len(self), bool)
        chosen[rows] = True
        fresh = np.flatnonzero(chosen & self.standing())
        self.rule = self.rule.replaced(fresh, Coded.constant(rule, len(fresh)))

    def rejects(self) -> pa.Table:
        """The dropped rows, each with its rule and its place."""
        dropped = self.take(np.flatnonzero(~self.standing()))
        places = zip(dropped.file.tolist(), dropped.line.tolist(), strict=True)
        where = strings([f"{file}, line {line}" if line else file for file, line in places])
        columns = [getattr(dropped, name).text() for name in REJECT_COLUMNS[:-1]]
        return pa.table([*columns, where], REJECT_COLUMNS)
