"""What the ledger's history comes to: one answer for each person and item, and what is not an answer."""

from collections.abc import Iterable, Iterator

from mgcrs_data.annotate.ledger import Ledger
from mgcrs_data.annotate.records import Entry, Item
from mgcrs_data.corpus.validation import place
from mgcrs_data.findings import Finding

_MESSAGES = {
    "skip": "{annotator} skipped it",
    "draft": "{annotator} has a draft that is not submitted",
    "invalid": "{annotator}'s answer is not taken: {problem}",
    "edited_by_another": "{annotator}'s answer is not taken as it now is: {problem}",
    "deleted": "{annotator}'s annotation was deleted on the server; what the ledger has of it stands",
}


def latest(entries: Iterable[Entry]) -> dict[tuple[str, str, str, bool, int], Entry]:
    """The newest version of each annotation, oldest first. An old export may be read after a new one."""
    return {entry.identity: entry for entry in sorted(entries, key=lambda entry: entry.updated_at)}


class Votes:
    """A label stands as its author last left it. Anyone on a server can edit or delete, so neither counts."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._labels: dict[tuple[str, str], dict[str, Entry]] = {}
        self._skips: set[tuple[str, str, str]] = set()
        own = latest(entry for entry in ledger.entries() if entry.state in ("label", "skip", "invalid"))
        for entry in sorted(own.values(), key=lambda entry: entry.updated_at):
            if entry.state == "label":
                self._labels.setdefault((entry.round, entry.key), {})[entry.annotator] = entry
            else:
                self._skips.add((entry.round, entry.key, entry.assignee))

    def labels(self, round: str, item: Item) -> dict[str, Entry]:
        """By the name of who gave each."""
        return self._labels.get((round, item.key), {})

    def labelled(self, round: str, item: Item, assignee: str) -> bool:
        """Whether this person's task has a label, or they gave theirs on another's."""
        return any(assignee in (e.assignee, e.annotator) for e in self.labels(round, item).values())

    def awaited(self, round: str, item: Item) -> bool:
        """Whether anyone has yet to get to it."""
        return any(
            not self.labelled(round, item, name) and (round, item.key, name) not in self._skips
            for name in item.assignees
        )

    def irregular(self) -> Iterator[Entry]:
        """The annotations that are no plain labels as they now are, and the open drafts."""
        for entry in latest(self._ledger.entries()).values():
            if entry.state != "label" and not (entry.is_draft and entry.state == "deleted"):
                yield entry

    def findings(self) -> list[Finding]:
        items = {
            (name, item.key): item for name, round in self._ledger.rounds.items() for item in round.items
        }
        return [
            Finding(
                entry.state.replace("_", "-"),
                f"{entry.round}, {_where(items.get((entry.round, entry.key)))}task {entry.key}",
                _MESSAGES[entry.state].format(annotator=entry.annotator, problem=entry.problem),
            )
            for entry in self.irregular()
        ]


def _where(item: Item | None) -> str:
    if not item or not item.subjects:
        return ""
    subject = item.subjects[0]
    return (" / ".join(subject.triple[1:]) or place(subject.dialogue, subject.turn)) + ", "
