"""Bringing annotations into the ledger, from the servers or from Label Studio's exports."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import batched

import msgspec
from msgspec import Struct

from mgcrs_data.annotate.ledger.folder import sole_writer
from mgcrs_data.annotate.ledger.recorder import Recorder
from mgcrs_data.annotate.ledger.store import Ledger
from mgcrs_data.annotate.ledger.studio_export import ExportedTask
from mgcrs_data.annotate.ledger.votes import Votes
from mgcrs_data.annotate.ledger_schema import Entry
from mgcrs_data.annotate.merging.system_ratings import publish_ratings
from mgcrs_data.annotate.pushing.handover import follow_up
from mgcrs_data.annotate.server.sync import fetch
from mgcrs_data.annotate.server.team import Team
from mgcrs_data.errors import DataError
from mgcrs_data.files import Broken, InputFile, find_inputs, json_records
from mgcrs_data.findings import Finding
from mgcrs_data.output import StrPath


class Pulled(Struct, frozen=True):
    """`new` counts what this pull appended, by state. `warnings` are of the whole ledger."""

    new: dict[str, int]
    warnings: list[Finding]


def pull(folder: StrPath, exports: Sequence[StrPath] = (), *, encoding: str | None = None) -> Pulled:
    """Append what is new to the ledger, pass on what was skipped, and return what is invalid to its author.

    With `exports`, read those JSON files, and call no server.
    """
    ledger = Ledger.existing(folder)
    with sole_writer(folder):
        recorder = _read_exports(ledger, exports, encoding) if exports else fetch(ledger)
        votes, team = Votes(ledger), Team.if_any(folder)
        publish_ratings(ledger, votes)
        if not exports:
            follow_up(ledger, votes, team)

    def link(entry: Entry) -> str | None:
        page = recorder.page_of(entry)
        return team.url_of(entry.assignee) + page if page and entry.assignee in team.names else None

    # A draft that is gone has mostly been submitted.
    states = Counter(str(e.state) for e in recorder.added if not (e.is_draft and e.state == "deleted"))
    return Pulled(dict(states), votes.findings(link))


def _read_exports(ledger: Ledger, paths: Sequence[StrPath], encoding: str | None) -> Recorder:
    recorder = Recorder(ledger)
    with find_inputs(paths, encoding) as files:
        for file in (file for file in files if file.named or file.suffix == ".json"):
            count, before = 0, recorder.strays
            for page in batched(_tasks(file), 1000, strict=False):
                recorder.record(page, live=False)
                count += len(page)
            if (strays := recorder.strays - before) and strays == count:
                raise DataError(f"none of the tasks in {file.name} was pushed from {ledger.folder}")
    recorder.warn_of_strays()
    return recorder


def _tasks(file: InputFile) -> Iterator[ExportedTask]:
    for record in json_records(file):
        try:
            if isinstance(record, Broken):
                raise msgspec.ValidationError(record.cause)
            yield msgspec.convert(record.value, ExportedTask, strict=False)
        except msgspec.ValidationError as error:
            advice = "export as JSON, and not as JSON-MIN or CSV"
            raise DataError(f"{file.name}, line {record.line}: {error}; {advice}") from error
