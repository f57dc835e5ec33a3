"""Checks of a corpus: its schema, then its sense."""

from collections.abc import Iterator

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from mgcrs_data.corpus.columns import element_places, violations
from mgcrs_data.corpus.corpus import Corpus
from mgcrs_data.corpus.identity import fingerprints
from mgcrs_data.corpus.translations import translations
from mgcrs_data.findings import Finding, Report

_JSON_OBJECT = msgspec.json.Decoder(dict[str, msgspec.Raw])


def place(dialogue: str | None, turn: int | None = None) -> str:
    """The `where` of a finding."""
    return f"dialogue {dialogue}" if turn is None else f"dialogue {dialogue}, turn {turn}"


def validate(corpus: Corpus) -> Report:
    """Everything that is wrong or odd in a corpus."""
    report = Report()
    repeats = _Repeats(report)
    catalogue = {item.id for item in corpus.footer.catalogue} if corpus.footer else None
    for batch in corpus.unchecked_batches():
        ids = batch["id"].to_pylist()
        report.errors.extend(_schema_errors(batch, ids))
        report.errors.extend(_dialogue_errors(batch, ids))
        report.errors.extend(_empty_turns(batch, ids))
        if catalogue is not None:
            report.errors.extend(_unknown_items(batch, ids, catalogue))
        repeats.check(batch, ids)
    if not report.errors:
        report.errors.extend(_split_translations(corpus))
    if not repeats.ids:
        report.errors.append(Finding("empty-corpus", corpus.name, "there are no dialogues"))
    if corpus.footer is None:
        message = "another program saved this file without its sources, licences and catalogue"
        report.warnings.append(Finding("no-footer", corpus.name, message))
    return report


def _schema_errors(batch: pa.RecordBatch, ids: list[str]) -> Iterator[Finding]:
    for (row, *path), problem in violations(batch):
        turn = int(path[1]) if path[0] == "turns" and len(path) > 1 else None
        yield Finding("schema", place(ids[int(row)], turn), f"{'.'.join(map(str, path))} {problem}")


def _dialogue_errors(batch: pa.RecordBatch, ids: list[str]) -> Iterator[Finding]:
    lengths = batch["turns"].value_lengths().to_pylist()
    for id_, length, extra in zip(ids, lengths, batch["extra"].to_pylist(), strict=True):
        if id_ is not None and not id_.strip():
            yield Finding("empty-id", place(repr(id_)), "the id is empty")
        if length == 0:
            yield Finding("empty-dialogue", place(id_), "the dialogue has no turns")
        try:
            _JSON_OBJECT.decode("{}" if extra is None else extra)
        except (msgspec.DecodeError, RecursionError) as error:
            yield Finding("schema", place(id_), f"extra is not a JSON object: {error}")


def _empty_turns(batch: pa.RecordBatch, ids: list[str]) -> Iterator[Finding]:
    texts = batch["turns"].flatten().field("text")
    blank = pc.match_substring_regex(texts, r"^[\s\pZ\p{Cf}]*$")
    for row, turn in element_places(batch["turns"], pc.indices_nonzero(blank).to_pylist()):
        yield Finding("empty-turn", place(ids[row], turn), "the turn has no text")


def _unknown_items(batch: pa.RecordBatch, ids: list[str], catalogue: set[str]) -> Iterator[Finding]:
    items = batch["turns"].flatten().field("items")
    item_ids = items.flatten().field("id").to_pylist()
    unknown = [index for index, item in enumerate(item_ids) if item is not None and item not in catalogue]
    turns = [turn for turn, _ in element_places(items, unknown)]
    for index, (row, turn) in zip(unknown, element_places(batch["turns"], turns), strict=True):
        message = f"item {item_ids[index]} is not in the catalogue"
        yield Finding("unknown-item", place(ids[row], turn), message)


def _split_translations(corpus: Corpus) -> Iterator[Finding]:
    """Each dialogue whose translation stands before it, in another split."""
    if pairs := translations(corpus, corpus):
        splits = dict(zip(corpus.column("id"), corpus.column("split"), strict=True))
        rows = {id_: row for row, id_ in enumerate(splits)}
        for id_, twin in pairs:
            split, its_split = splits[id_], splits[twin]
            if rows[twin] < rows[id_] and split and its_split not in (None, split):
                message = f"it is in {split}, and its translation is in {its_split} as dialogue {twin}"
                yield Finding("split-leak", place(id_), message)


class _Repeats:
    """Remembers ids and texts from batch to batch."""

    def __init__(self, report: Report) -> None:
        self.ids: set[str] = set()
        self._report = report
        self._first: dict[bytes, str] = {}
        self._first_with_split: dict[bytes, tuple[str, str]] = {}

    def check(self, batch: pa.RecordBatch, ids: list[str]) -> None:
        for id_, split, text in zip(ids, batch["split"].to_pylist(), fingerprints(batch), strict=True):
            if id_ in self.ids:
                message = "an earlier dialogue has this id"
                self._report.errors.append(Finding("repeated-id", place(id_), message))
            self.ids.add(id_)
            twin, its_split = self._first_with_split.setdefault(text, (id_, split)) if split else (id_, split)
            if its_split != split:
                message = f"it is in {split}, and the same text is in {its_split} as dialogue {twin}"
                self._report.errors.append(Finding("split-leak", place(id_), message))
            elif (first := self._first.setdefault(text, id_)) != id_:
                message = f"it has the same text as dialogue {first}"
                self._report.warnings.append(Finding("repeated-dialogue", place(id_), message))
