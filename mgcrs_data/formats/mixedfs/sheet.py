"""A sheet with one utterance a row, or one exchange. JSON records of that shape count as its rows."""

import dataclasses
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from msgspec.structs import replace

from mgcrs_data.corpus.model import Split
from mgcrs_data.errors import DataError
from mgcrs_data.files import Broken, InputFile, Located, NoHeaderError, Table, read_tables, spelling
from mgcrs_data.files.delimited import Row
from mgcrs_data.files.tables import Header, has_header, records_table
from mgcrs_data.formats.job import Results, split_named, split_of
from mgcrs_data.formats.mixedfs import values
from mgcrs_data.formats.mixedfs.builder import Builder
from mgcrs_data.formats.mixedfs.vocabulary import GUESSES, NOTHING, Vocabulary
from mgcrs_data.formats.records import Record, as_json, unwrapped_records, without

_REQUIRED = ("dialogue_id", "speaker", "text")
# In a row of one exchange, the fields that are not this speaker's.
_OF_THE_OTHER = {"user": ("items", "knowledge"), "bot": ("profile_updates",)}
_NUMBER = re.compile(r"\D{0,6}?(-?\d{1,9}(?:\.\d+)?)\D{0,2}")
_FEWEST_TO_JUDGE = 3


def _headers(vocabulary: Vocabulary) -> tuple[Header, Header]:
    """Of one utterance a row, in whichever dialogues; and of one exchange a row."""
    return (vocabulary.columns, ("speaker", "text")), (vocabulary.exchange_columns, ("user", "bot"))


def is_sheet(file: InputFile, vocabulary: Vocabulary) -> bool:
    return has_header(file, *_headers(vocabulary))


def has_column(file: InputFile, vocabulary: Vocabulary) -> bool:
    """Whether the file is a table with a column of speakers or of text."""
    return has_header(file, *(({name: vocabulary.columns[name]}, [name]) for name in ("speaker", "text")))


def is_row(record: object, vocabulary: Vocabulary) -> bool:
    """Whether a JSON record is an utterance or an exchange, and no dialogue."""
    if not isinstance(record, dict):
        return False
    if isinstance(vocabulary.sort(record, vocabulary.dialogue_fields)[0].get("turns"), list):
        return False
    return any(
        all(isinstance(vocabulary.sort(record, columns)[0].get(name), str) for name in required)
        for columns, required in _headers(vocabulary)
    )


def read_rows(file: InputFile, builder: Builder) -> Results:
    """A JSON file whose records are rows."""
    headers = _headers(builder.vocabulary)
    if table := records_table(file, lambda: unwrapped_records(file, builder.job), *headers):
        yield from _Sheet(table, builder, split_of(file)).dialogues()


def read_sheet(file: InputFile, builder: Builder) -> Results:
    _, exchanges = _headers(builder.vocabulary)
    try:
        tables = read_tables(file, builder.vocabulary.columns, _REQUIRED, exchanges)
    except NoHeaderError as error:
        raise DataError(f"{error}. If they have other names, use --field, as in --field text=NAME") from error
    first_sheets: dict[str, str | None] = {}
    for table in tables:
        for result in _Sheet(table, builder, split_named(table.sheet or "") or split_of(file)).dialogues():
            if isinstance(result, Broken):
                if len(tables) > 1 and result.cause not in builder.job.unknown_labels:
                    result = replace(result, cause=f"in the sheet {table.sheet}, {result.cause}")
            elif first_sheets.setdefault(result.value.id, table.sheet) != table.sheet:
                result = replace(result, value=builder.job.set_apart(result.value, table.sheet or ""))
            yield result


def _with_guesses(table: Table, vocabulary: Vocabulary) -> Table:
    """A column such as `Intent` is the type if it holds one, and `Book` is then the topic."""
    header, spelled = list(table.header), list(map(spelling, table.header))

    def holds_a_type(at: int) -> bool:
        return any(vocabulary.type(cell) for row in table.grid.top for cell in row.value[at : at + 1])

    for field, names in GUESSES.items():
        for at in (spelled.index(name) for name in map(spelling, names) if name in spelled):
            if field not in header and (holds_a_type(at) if field == "type" else "type" in header):
                header[at] = field
    return dataclasses.replace(table, header=header)


@lru_cache(maxsize=256)
def _typed_id(cell: str) -> str:
    """`7` for `７` or for `7.0`, which pandas makes of a column with gaps; nothing for `nan`."""
    if cell.lower() in NOTHING:
        return ""
    number = cell.removesuffix(".0")
    return unicodedata.normalize("NFKC", number) if number.isdecimal() else cell


class _Sheet:
    def __init__(self, table: Table, builder: Builder, split: Split | None) -> None:
        vocabulary, self._builder = builder.vocabulary, builder
        self._table = table = _with_guesses(table, vocabulary)
        self._split = None if "split" in table.header else split
        self._at = {name: at for at, name in enumerate(table.header)}
        self._exchanges = not {"speaker", "text"} <= self._at.keys()
        if self._exchanges and "text" in self._at:
            raise DataError(
                f"{table.name} has a column of text, and one each for the user and the bot; "
                "say which is meant with --field speaker=NAME or --field user=NAME"
            )
        spoken = ("user", "bot") if self._exchanges else ("speaker", "text")
        self._spoken = [self._at[name] for name in spoken]
        places = [(at, name) for at, name in enumerate(table.header) if at not in self._spoken]
        self._of_turn = [(at, name) for at, name in places if name in vocabulary.turn_fields]
        dialogue_columns = vocabulary.dialogue_fields.keys() & vocabulary.columns
        self._of_dialogue = [(at, name) for at, name in places if name in dialogue_columns]
        self._others = [(at, name) for at, name in places if name not in vocabulary.columns]
        # `export` writes text exactly. In a typed sheet, space around it is a slip, and N/A no topic.
        self._exported = "provenance" in self._at and "more_acts" in self._at

    def dialogues(self) -> Results:
        # A first pass finds where each dialogue ends, so that a sorted sheet works and any other streams.
        last = {id_: number for number, (id_, _) in enumerate(self._rows())}
        self._refuse_row_numbers(len(last), max(last.values(), default=0) + 1)
        pending: dict[str, list[Row | Broken]] = {}
        previous, scattered = None, set[str]()
        for number, (id_, row) in enumerate(self._rows()):
            if id_ != previous and id_ in pending and id_ not in scattered:
                scattered.add(id_)
                self._builder.job.odd("rows that stand apart, which are joined by their id", id_)
            previous = id_
            pending.setdefault(id_, []).append(row)
            if number == last[id_] or (self._exchanges and "dialogue_id" not in self._at):
                yield from self._dialogue(id_, pending.pop(id_))

    def _refuse_row_numbers(self, ids: int, rows: int) -> None:
        if ids == rows >= _FEWEST_TO_JUDGE and not (
            self._exchanges or self._exported or {"id", "dialogue_id"} & self._builder.job.fields.keys()
        ):
            raise DataError(
                f"{self._table.name}: no two rows have the same id, so that each would be a dialogue; "
                "name the column that tells the dialogues apart with --field id=NAME"
            )

    def _rows(self) -> Iterator[tuple[str, Row | Broken]]:
        """Each row with its dialogue's id. A row without one continues the dialogue above."""
        id_, at = "", self._at.get("dialogue_id")
        for row in self._table.rows():
            if isinstance(row, Broken):
                if at is not None and self._table.grid.separator:
                    cells = row.text.split(self._table.grid.separator)
                    id_ = "".join(cells[at : at + 1]).strip('"\n ') or id_
            elif row.value[0].startswith("#") and not any(row.value[place] for place in self._spoken):
                continue
            elif at is not None and (cell := row.value[at].strip()):
                id_ = cell if self._exported else _typed_id(cell) or id_
            yield id_, row

    def _dialogue(self, id_: str, rows: Sequence[Row | Broken]) -> Results:
        faults = [row for row in rows if isinstance(row, Broken)]
        fields: Record = {"id": id_} | ({"split": self._split} if self._split else {})
        turns = []
        for row in self._in_order(id_, [row for row in rows if isinstance(row, Located)]):
            try:
                turns += [self._builder.turn(*parts) for parts in self._turn_fields(row.value)]
                self._add_dialogue_fields(fields, row.value)
            except (DataError, RecursionError) as error:
                faults.append(Broken(row.line, str(error)))
        if not turns and not faults:
            faults.append(Broken(rows[0].line, "neither the user nor the bot says anything"))
        if not id_ and "dialogue_id" in self._at:
            faults.append(Broken(rows[0].line, "the row has no dialogue_id, nor has one above it"))
        if not faults:
            try:
                yield Located(rows[0].line, self._builder.dialogue(fields, {}, turns))
            except (DataError, RecursionError) as error:
                faults.append(Broken(rows[0].line, str(error)))
        if faults:
            # The dialogue is of no use without the row, so all of it goes with the first fault.
            lines = (row.text.rstrip("\n") if isinstance(row, Broken) else as_json(row.value) for row in rows)
            first, *others = sorted(faults, key=lambda fault: fault.line)
            yield from (replace(first, text="\n".join(lines)), *others)

    def _in_order(self, id_: str, rows: list[Row]) -> list[Row]:
        """By turn number if every row has one of its own, else as they stand."""
        if (at := self._at.get("turn")) is None:
            return rows
        matches = ((_NUMBER.fullmatch(row.value[at].strip()), row) for row in rows)
        numbered = [(float(found[1]), row) for found, row in matches if found]
        if all(first <= second for (first, _), (second, _) in pairwise(numbered)):
            return rows
        if len(by_number := dict(numbered)) == len(rows):
            return [by_number[number] for number in sorted(by_number)]
        self._builder.job.odd("turn numbers that repeat or are missing, so its rows stay as they stand", id_)
        return rows

    def _turn_fields(self, cells: list[str]) -> list[tuple[Record, Record]]:
        """For each turn of a row, its fields and those that have no place."""
        fields = self._stated({name: cells[at] for at, name in self._of_turn if cells[at]})
        rest = {name: cells[at].strip() for at, name in self._others if cells[at].strip()}
        first, second = cells[self._spoken[0]], cells[self._spoken[1]]
        if not self._exchanges:
            return [(fields | {"speaker": first, "text": second if self._exported else second.strip()}, rest)]
        said = {speaker: text.strip() for speaker, text in (("user", first), ("bot", second)) if text.strip()}
        return [
            (without(fields, *_OF_THE_OTHER[speaker]) | {"speaker": speaker, "text": text}, dict(rest))
            for speaker, text in said.items()
        ]

    def _add_dialogue_fields(self, fields: Record, cells: list[str]) -> None:
        given = {name: cell for at, name in self._of_dialogue if (cell := cells[at].strip())}
        for name, cell in self._stated(given).items():
            if fields.setdefault(name, cell) != cell:
                raise DataError(f"{name} is {cell[:40]!r} here, and {fields[name][:40]!r} in another row")

    def _stated(self, fields: Record) -> Record:
        return fields if self._exported else values.stated(fields)
