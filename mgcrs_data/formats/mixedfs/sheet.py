"""A sheet with one utterance a row."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from mgcrs_data.corpus.model import Split
from mgcrs_data.errors import DataError
from mgcrs_data.files import Broken, InputFile, Located, NoHeaderError, Table, read_tables
from mgcrs_data.files.delimited import Row
from mgcrs_data.formats.job import Results, split_named, split_of
from mgcrs_data.formats.mixedfs.builder import Builder
from mgcrs_data.formats.mixedfs.vocabulary import Vocabulary
from mgcrs_data.formats.records import Record, as_json

_REQUIRED = ("dialogue_id", "speaker", "text")


def has_column(file: InputFile, vocabulary: Vocabulary) -> bool:
    """Whether the file is a table with a column of speakers or of text."""
    for column in ("speaker", "text"):
        try:
            return bool(read_tables(file, {column: vocabulary.columns[column]}, [column]))
        except NoHeaderError:
            continue
    return False


def read_sheet(file: InputFile, builder: Builder) -> Results:
    try:
        tables = read_tables(file, builder.vocabulary.columns, _REQUIRED)
    except NoHeaderError as error:
        raise DataError(f"{error}. If they have other names, use --field, as in --field text=NAME") from error
    for table in tables:
        split = split_named(table.sheet or "") or split_of(file)
        sheet = _Sheet(table, builder, None if "split" in table.header else split)
        for result in sheet.dialogues():
            if isinstance(result, Broken) and len(tables) > 1:
                result = replace(result, cause=f"in the sheet {table.sheet}, {result.cause}")
            yield result


class _Sheet:
    def __init__(self, table: Table, builder: Builder, split: Split | None) -> None:
        self._table, self._builder, self._split = table, builder, split
        vocabulary, places = builder.vocabulary, list(enumerate(table.header))
        self._of_turn = [(at, name) for at, name in places if name in vocabulary.turn_fields]
        self._of_dialogue = [
            (at, name)
            for at, name in places
            if name in vocabulary.dialogue_fields and name in vocabulary.columns
        ]
        self._others = [(at, name) for at, name in places if name not in vocabulary.columns]
        self._id, self._speaker, self._text = map(table.header.index, _REQUIRED)
        self._number = table.header.index("turn") if "turn" in table.header else None
        # `export` writes text exactly. In a sheet that was typed, space around it is a slip.
        self._exported = "provenance" in table.header and "more_acts" in table.header

    def dialogues(self) -> Results:
        # A first pass finds where each dialogue ends, so that a sorted sheet works and any other streams.
        last = {id_: row.line for id_, row in self._rows()}
        pending: dict[str, list[Row | Broken]] = {}
        previous, scattered = None, set[str]()
        for id_, row in self._rows():
            if id_ != previous and id_ in pending and id_ not in scattered:
                scattered.add(id_)
                self._builder.job.odd("rows that stand apart, which are joined by their id", id_)
            previous = id_
            pending.setdefault(id_, []).append(row)
            if row.line == last[id_]:
                yield from self._dialogue(id_, pending.pop(id_))

    def _rows(self) -> Iterator[tuple[str, Row | Broken]]:
        """Each row with its dialogue's id. A row without one continues the dialogue above."""
        id_ = ""
        for row in self._table.rows():
            if isinstance(row, Broken):
                cells = re.split(r"[,\t;|]", row.text, maxsplit=self._id + 1)
                id_ = "".join(cells[self._id : self._id + 1]).strip('"\n ') or id_
            elif row.value[0].startswith("#") and not (row.value[self._speaker] or row.value[self._text]):
                continue
            else:
                id_ = row.value[self._id].strip() or id_
            yield id_, row

    def _dialogue(self, id_: str, rows: Sequence[Row | Broken]) -> Results:
        faults = [row for row in rows if isinstance(row, Broken)]
        fields: Record = {"id": id_}
        turns = []
        for row in self._in_order([row for row in rows if isinstance(row, Located)]):
            try:
                turns.append(self._builder.turn(*self._turn_fields(row.value)))
                self._add_dialogue_fields(fields, row.value)
            except (DataError, RecursionError) as error:
                faults.append(Broken(row.line, str(error)))
        if not id_:
            faults.append(Broken(rows[0].line, "the row has no dialogue_id, nor has one above it"))
        if not faults:
            try:
                yield Located(
                    rows[0].line, self._builder.dialogue({"split": self._split} | fields, {}, turns)
                )
            except (DataError, RecursionError) as error:
                faults.append(Broken(rows[0].line, str(error)))
        if faults:
            # The dialogue is of no use without the row, so all of it goes with the first fault.
            whole = "\n".join(
                r.text.rstrip("\n") if isinstance(r, Broken) else as_json(r.value) for r in rows
            )
            first, *others = sorted(faults, key=lambda fault: fault.line)
            yield from (replace(first, text=whole), *others)

    def _in_order(self, rows: list[Row]) -> list[Row]:
        """By turn number if every row has one of its own, else as they stand."""
        if self._number is None:
            return rows
        cells = [(row.value[self._number].strip(), row) for row in rows]
        numbered = {int(cell): row for cell, row in cells if cell.isdecimal() and len(cell) < 10}
        return [numbered[number] for number in sorted(numbered)] if len(numbered) == len(rows) else rows

    def _turn_fields(self, cells: list[str]) -> tuple[Record, Record]:
        fields = {name: cells[at] for at, name in self._of_turn if cells[at]}
        text = cells[self._text]
        fields |= {"speaker": cells[self._speaker], "text": text if self._exported else text.strip()}
        return fields, {name: cells[at].strip() for at, name in self._others if cells[at].strip()}

    def _add_dialogue_fields(self, fields: Record, cells: list[str]) -> None:
        for at, name in self._of_dialogue:
            if (cell := cells[at].strip()) and fields.setdefault(name, cell) != cell:
                raise DataError(f"{name} is {cell[:40]!r} here, and {fields[name][:40]!r} in another row")
