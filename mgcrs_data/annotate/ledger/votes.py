"""What the ledger's history comes to: one answer for each person and item, and what is not an answer."""

from collections.abc import Callable, Iterable, Iterator

from msgspec.structs import replace

from mgcrs_data.annotate.ledger.normalisation import respell
from mgcrs_data.annotate.ledger.store import Ledger
from mgcrs_data.annotate.ledger_schema import Answer, Entry, Item, Round
from mgcrs_data.corpus.validation import place
from mgcrs_data.findings import Finding

_MESSAGES = {
    "skip": "{annotator} skipped it",
    "draft": "{annotator} has a draft that is not submitted",
    "invalid": "{annotator}'s answer is not taken until they correct it: {problem}",
    "edited_by_another": "{annotator}'s answer is not taken as it now is: {problem}",
    "deleted": "{annotator}'s annotation was deleted on the server; what the ledger has of it stands",
    "withdrawn": "{annotator}'s answer is not taken: the tie is not theirs to settle",
}


def latest(entries: Iterable[Entry]) -> dict[tuple[str, str, str, bool, int], Entry]:
    """The newest version of each annotation, oldest first. An old export may be read after a new one."""
    return {entry.identity: entry for entry in sorted(entries, key=lambda entry: entry.updated_at)}


class Votes:
    """A label stands as its author last left it. Anyone on a server can edit or delete, so neither counts."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._labels: dict[tuple[str, str], dict[str, Entry]] = {}
        self._unusable: dict[tuple[str, str, str], Entry] = {}
        own = latest(entry for entry in ledger.entries() if entry.state in ("label", "skip", "invalid"))
        for entry in sorted(self._respelled(own.values()), key=lambda entry: entry.updated_at):
            if entry.state == "label":
                self._labels.setdefault((entry.round, entry.key), {})[entry.annotator] = entry
            else:
                self._unusable[entry.round, entry.key, entry.assignee] = entry

    def labels(self, round: str, item: Item) -> dict[str, Entry]:
        """By the name of who gave each."""
        return self._labels.get((round, item.key), {})

    def answers(self, round: str, item: Item) -> dict[str, Answer]:
        return {name: entry.answer for name, entry in self.labels(round, item).items() if entry.answer}

    def labelled(self, round: str, item: Item, assignee: str) -> bool:
        """Whether this person's task has a label, or they gave theirs on another's."""
        return any(assignee in (e.assignee, e.annotator) for e in self.labels(round, item).values())

    def skipped(self, round: str, item: Item, assignee: str) -> bool:
        return bool((entry := self._in_place_of_label(round, item, assignee)) and entry.state == "skip")

    def invalid(self, round: str, item: Item, assignee: str) -> Entry | None:
        """The annotation that this person has yet to correct."""
        entry = self._in_place_of_label(round, item, assignee)
        return entry if entry and entry.state == "invalid" else None

    def awaited(self, round: str, item: Item) -> list[str]:
        """The assignees who have yet to get to it."""
        unlabelled = (name for name in item.assignees if not self.labelled(round, item, name))
        return [name for name in unlabelled if not self.skipped(round, item, name)]

    def rulings(self, round: Round, tie: Item) -> list[Entry]:
        """The answers to a tie that count: its adjudicator's, and on their task that of anyone neutral."""
        parties = self.labels(round.form, tie)
        return [
            entry
            for name, entry in self.labels(round.name, tie).items()
            if name in tie.assignees or (entry.assignee in tie.assignees and name not in parties)
        ]

    def irregular(self) -> Iterator[Entry]:
        """The annotations that are no plain labels as they now are, unless corrected, and the open drafts."""
        for entry in latest(self._ledger.entries()).values():
            labels = self._labels.get((entry.round, entry.key), {})
            corrected = entry.state == "invalid" and entry.annotator in labels
            if not (entry.state == "label" or corrected or (entry.is_draft and entry.state == "deleted")):
                yield entry

    def findings(self, link: Callable[[Entry], str | None]) -> list[Finding]:
        rounds = self._ledger.rounds
        items = {(name, item.key): item for name, round in rounds.items() for item in round.items}
        odd = [(str(entry.state), entry) for entry in self.irregular()] + [
            ("withdrawn", entry)
            for round in rounds.values()
            for tie in (round.items if round.adjudication else ())
            for entry in self.labels(round.name, tie).values()
            if entry not in self.rulings(round, tie)
        ]
        return [
            Finding(
                rule.replace("_", "-"),
                f"{entry.round}, {_where(items.get((entry.round, entry.key)))}task {entry.key}",
                _MESSAGES[rule].format(annotator=entry.annotator, problem=entry.problem)
                + (f"; see {url}" if (url := link(entry)) else ""),
            )
            for rule, entry in odd
        ]

    def _in_place_of_label(self, round: str, item: Item, assignee: str) -> Entry | None:
        entry = self._unusable.get((round, item.key, assignee))
        return entry if entry and not self.labelled(round, item, assignee) else None

    def _respelled(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        acts = []
        for entry in entries:
            if entry.answer and entry.answer.acts:
                acts.append((entry, entry.answer))
            else:
                yield entry
        items = self._ledger.rounds["acts"].items if acts else []
        for (entry, _), answer in zip(acts, respell(items, [answer for _, answer in acts]), strict=True):
            yield replace(entry, answer=answer)


def _where(item: Item | None) -> str:
    if not item or not item.subjects:
        return ""
    subject = item.subjects[0]
    return (" / ".join(subject.triple[1:]) or place(subject.dialogue, subject.turn)) + ", "
