"""What the ledger keeps: the rounds as they were planned, and every version of every annotation."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Raw, Struct, field
from msgspec.structs import replace

from mgcrs_data.corpus import Act, ProfileEntry
from mgcrs_data.ratings import RatedTask

FormName = Literal["acts", "ratings", "coherence", "quality", "triples"]
Language = Literal["zh", "en"]
State = Literal["label", "skip", "draft", "invalid", "edited_by_another", "deleted"]


class Answer(Struct, frozen=True, omit_defaults=True, gc=False):
    """A filled-in form. That of acts has `acts` and `profile`; the others have `scores` and `comment`."""

    acts: tuple[Act, ...] = ()
    profile: tuple[ProfileEntry, ...] = ()
    scores: dict[str, int] = {}
    comment: str = ""


class Subject(Struct, frozen=True, omit_defaults=True, gc=False):
    """What an item is about. `system` is the path of a rated source; `triple` starts with its domain."""

    dialogue: str = ""
    turn: int | None = None
    system: str = ""
    triple: tuple[str, ...] = ()


class Item(Struct, frozen=True, omit_defaults=True, gc=False):
    """One question. Its `subjects` and `gold` never reach a server.

    A gold item from outside the data has no subject; a reply that several systems gave has several.
    `candidates` maps each topic on offer to its relations, and `attributes` are those that have a box.
    `follows` is the key of the turn before. `withdrawn` are those who had the item, and have it no longer.
    A tie has the `versions` between which it lies, and is `named` if the coordinator chose its adjudicator.
    """

    key: str
    html: str
    subjects: tuple[Subject, ...] = ()
    candidates: dict[str, tuple[str, ...]] = {}
    suggestion: Answer | None = None
    shows_own_labels: bool = False
    gold: Answer | None = None
    assignees: tuple[str, ...] = ()
    attributes: tuple[str, ...] = ()
    follows: str = ""
    withdrawn: tuple[str, ...] = ()
    versions: tuple[Answer, ...] = ()
    named: bool = False

    @property
    def suggested_attributes(self) -> tuple[str, ...]:
        return self.suggestion.acts[0].attributes if self.suggestion else ()

    def was_given_to(self, name: str) -> bool:
        return name in self.assignees or name in self.withdrawn

    def given_to(self, names: Iterable[str]) -> Item:
        """The item with these assignees, and no others."""
        assignees = tuple(dict.fromkeys(names))
        withdrawn = tuple(name for name in self.withdrawn + self.assignees if name not in assignees)
        return replace(self, assignees=assignees, withdrawn=withdrawn)


class Origin(Struct, frozen=True, omit_defaults=True):
    """What was pushed: a corpus, a graph or a rated system, and a hash of it as it then was.

    A rated system has a `task`, and a `run` if it has a folder that its ratings belong in.
    """

    path: str
    digest: str
    task: RatedTask | None = None
    run: str | None = None
    predictions: str | None = None


class Round(Struct, kw_only=True):
    """The items of one form. An adjudication round asks again about those that the first left tied."""

    format_version: int
    id: str
    form: FormName
    language: Language
    adjudication: bool = False
    origins: list[Origin] = []
    items: list[Item] = []

    @property
    def name(self) -> str:
        return round_name(self.form, self.adjudication)

    def batch(self, assignee: str) -> str:
        """What marks one person's share of the round on a server."""
        return f"{self.id}/{assignee}"


def round_name(form: FormName, adjudication: bool = False) -> str:
    return f"{form}-adjudication" if adjudication else form


class Entry(Struct, frozen=True, omit_defaults=True, gc=False, tag="annotation", tag_field="record"):
    """One version of an annotation or a draft. `result` is what the server had, valid or not."""

    round: str
    assignee: str
    key: str
    id: int
    annotator: str
    state: State
    updated_at: str
    pulled_at: str
    is_draft: bool = False
    answer: Answer | None = None
    problem: str = ""
    seconds: float | None = None
    result: Raw = field(default_factory=lambda: Raw(b"null"))

    @property
    def identity(self) -> tuple[str, str, str, bool, int]:
        """The same for every version."""
        return self.round, self.assignee, self.key, self.is_draft, self.id


class Accounts(Struct, frozen=True, tag="accounts", tag_field="record"):
    """Who has which id on one person's server, since an export names people by id alone."""

    assignee: str
    names: dict[int, str]
