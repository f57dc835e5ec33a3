"""Bringing annotations into the ledger, from the servers or from Label Studio's exports."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

import msgspec
from msgspec import Struct

from mgcrs_data.annotate.exchange import fetch
from mgcrs_data.annotate.exports import ExportedTask
from mgcrs_data.annotate.ledger import Ledger
from mgcrs_data.annotate.rating import publish_ratings
from mgcrs_data.annotate.recording import Recorder
from mgcrs_data.annotate.records import Entry
from mgcrs_data.annotate.stored import sole_writer
from mgcrs_data.annotate.votes import Votes
from mgcrs_data.errors import DataError
from mgcrs_data.files import Broken, InputFile, find_inputs, json_records
from mgcrs_data.findings import Finding
from mgcrs_data.output import StrPath


class Pulled(Struct, frozen=True):
    """`new` counts what this pull appended, by state. `warnings` are of the whole ledger."""

    new: dict[str, int]
    warnings: list[Finding]


def pull(folder: StrPath, exports: Sequence[StrPath] = ()) -> Pulled:
    """Append what is new to the ledger. With `exports`, read those JSON files, and call no server."""
    ledger = Ledger.existing(folder)
    with sole_writer(folder):
        added = _read_exports(ledger, exports) if exports else fetch(ledger)
        votes = Votes(ledger)
        publish_ratings(ledger, votes)
    # A draft that is gone has mostly been submitted.
    states = Counter(str(entry.state) for entry in added if not (entry.is_draft and entry.state == "deleted"))
    return Pulled(dict(states), votes.findings())


def _read_exports(ledger: Ledger, paths: Sequence[StrPath]) -> list[Entry]:
    recorder = Recorder(ledger)
    with find_inputs(paths) as files:
        for file in (file for file in files if file.named or file.suffix == ".json"):
            tasks, count, before = _tasks(file), 0, recorder.strays
            while page := list(islice(tasks, 1000)):
                recorder.record(page, live=False)
                count += len(page)
            if (strays := recorder.strays - before) and strays == count:
                raise DataError(f"none of the tasks in {file.name} was pushed from {ledger.folder}")
    recorder.warn_of_strays()
    return recorder.added


def _tasks(file: InputFile) -> Iterator[ExportedTask]:
    for record in json_records(file):
        try:
            if isinstance(record, Broken):
                raise msgspec.ValidationError(record.cause)
            yield msgspec.convert(record.value, ExportedTask, strict=False)
        except msgspec.ValidationError as error:
            raise DataError(
                f"{file.name}, line {record.line}: {error}; export as JSON, and not as JSON-MIN or CSV"
            ) from error
