"""From exported tasks to entries of the ledger."""

import logging
from collections.abc import Collection, Iterable, Iterator
from datetime import UTC, datetime

import msgspec
from msgspec.structs import replace

from mgcrs_data.annotate import forms
from mgcrs_data.annotate.ledger.store import Ledger
from mgcrs_data.annotate.ledger.studio_export import Account, ExportedAnnotation, ExportedTask
from mgcrs_data.annotate.ledger.votes import latest
from mgcrs_data.annotate.ledger_schema import Entry, Item, Round

_log = logging.getLogger(__name__)


class Recorder:
    """Appends each version of an annotation once, however often it is pulled."""

    def __init__(self, ledger: Ledger) -> None:
        self.added: list[Entry] = []
        self.strays = 0
        self._ledger, self._now = ledger, datetime.now(UTC).isoformat(timespec="seconds")
        self._rounds = {r.id: (r, {item.key: item for item in r.items}) for r in ledger.rounds.values()}
        self._known = set(map(_version, ledger.entries()))
        self._latest = latest(ledger.entries())
        # The page of each annotation's task, and under its round, assignee and key, that of each task.
        self._pages: dict[object, str] = {}

    def record(self, tasks: Iterable[ExportedTask], live: bool = True) -> None:
        """What a `live` server has is current, whatever was thought deleted. A file may be old."""
        new, accounts = [], {}
        for task in tasks:
            round_id, _, assignee = task.data.batch.partition("/")
            round, items = self._rounds.get(round_id, (None, {}))
            if round is None or task.data.key not in items:
                self.strays += 1
                continue
            if assignee not in accounts:
                accounts[assignee] = self._ledger.accounts(assignee)
            page = f"/projects/{task.project}/data?task={task.id}" if task.project else ""
            self._pages[round.name, assignee, task.data.key] = page
            for entry in self._entries(round, items[task.data.key], assignee, task, accounts[assignee]):
                self._pages[entry.identity] = page
                before = self._latest.get(entry.identity)
                if _version(entry) not in self._known or (live and before and before.state == "deleted"):
                    self._known.add(_version(entry))
                    new.append(entry)
        self._append(new)

    def note_deletions(self, batches: Collection[tuple[str, str]]) -> None:
        """Mark what these shares, by round and assignee, once had and now lack."""
        self._append(
            replace(entry, state="deleted", pulled_at=self._now, answer=None, result=msgspec.Raw(b"null"))
            for identity, entry in self._latest.items()
            if identity[:2] in batches and identity not in self._pages and entry.state != "deleted"
        )

    def page_of(self, entry: Entry) -> str | None:
        """Where on its server an annotation can be corrected, if its task was among those recorded."""
        return self._pages.get(entry.identity) or self._pages.get(entry.identity[:3])

    def warn_of_strays(self) -> None:
        if strays := self.strays:
            _log.warning(f"{strays:,} tasks were not pushed from {self._ledger.folder}, and are left out")

    def _append(self, entries: Iterable[Entry]) -> None:
        self._ledger.append(new := list(entries))
        self.added += new

    def _entries(
        self, round: Round, item: Item, assignee: str, task: ExportedTask, names: dict[int, str]
    ) -> Iterator[Entry]:
        for one in task.annotations:
            author, editor = _name(one.completed_by, names), _name(one.updated_by or one.completed_by, names)
            when = _in_utc(one.updated_at)
            entry = Entry(round.name, assignee, item.key, one.id, author, "label", when, self._now)
            entry = replace(entry, seconds=one.lead_time, result=_raw(one.result))
            if editor != author:
                yield replace(entry, state="edited_by_another", problem=f"{editor} changed it")
            else:
                yield _judged(entry, round, item, one)
        for draft in task.drafts:
            if not isinstance(draft, int):
                when = _in_utc(draft.updated_at)
                entry = Entry(round.name, assignee, item.key, draft.id, assignee, "draft", when, self._now)
                yield replace(entry, is_draft=True, result=_raw(draft.result))


def _judged(entry: Entry, round: Round, item: Item, annotation: ExportedAnnotation) -> Entry:
    if annotation.was_cancelled:
        return replace(entry, state="skip")
    try:
        return replace(entry, answer=forms.read(round.form, item, annotation.result))
    except forms.InvalidError as error:
        return replace(entry, state="invalid", problem=str(error))


def _in_utc(moment: datetime | None) -> str:
    """One spelling for each moment, since versions are told apart and ordered by this text."""
    if moment is None:
        return ""
    return f"{moment.astimezone(UTC) if moment.tzinfo else moment:%Y-%m-%dT%H:%M:%S.%fZ}"


def _version(entry: Entry) -> object:
    return entry.identity, entry.updated_at, entry.state, entry.annotator, hash(bytes(entry.result))


def _raw(result: object) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(result, order="sorted"))


def _name(account: int | Account | None, names: dict[int, str]) -> str:
    if isinstance(account, Account):
        return names.get(account.id) or account.email or f"account {account.id}"
    return "a deleted account" if account is None else names.get(account, f"account {account}")
