"""The part of Label Studio's JSON export that matters here."""

from datetime import datetime
from typing import Any

from msgspec import Struct


class Account(Struct, frozen=True):
    """A snapshot export may spell out the account where a plain one has its id."""

    id: int
    email: str = ""


class ExportedAnnotation(Struct, frozen=True, gc=False):
    id: int
    result: Any = None
    completed_by: int | Account | None = None
    updated_by: int | Account | None = None
    was_cancelled: bool = False
    lead_time: float | None = None
    updated_at: datetime | None = None


class ExportedDraft(Struct, frozen=True, gc=False):
    """`annotation` is set if the draft is an edit of one that was submitted."""

    id: int
    result: Any = None
    annotation: int | None = None
    updated_at: datetime | None = None


class TaskData(Struct, frozen=True, gc=False):
    """`batch` tells whose task it is, of which round and folder, even in an export that has been renamed.

    `returns` is the id of the invalid annotation that the task asks its author to correct.
    """

    key: str = ""
    batch: str = ""
    returns: int | None = None


class ExportedTask(Struct, frozen=True, gc=False):
    id: int
    data: TaskData
    project: int | None = None
    annotations: list[ExportedAnnotation] = []
    drafts: list[ExportedDraft | int] = []
    draft_exists: bool | None = None  # Only in a listing.
