"""What the simulated user of `conversation` does, as a run stores it."""

from typing import Literal

from msgspec import Struct

MoveKind = Literal[
    "greeting",
    "chat",
    "by name",
    "by pronoun",
    "missing fact",
    "unknown entity",
    "dislike",
    "wish",
    "refusal",
    "acceptance",
    "leaving",
]
# The bot turns that a wish may take.
PATIENCE = 5


class Move(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What a line of the simulated user means. The judge reads it, and the model never does.

    Where the line asks about an unknown entity, `subject` is the one that was under discussion before.
    """

    kind: MoveKind
    subject: str = ""
    relation: str = ""
    domain: str = ""
    likes: tuple[str, ...] = ()
    dislikes: tuple[str, ...] = ()
    refused: tuple[str, ...] = ()
    attempt: int = 0  # How often the wish has been put, with this time.


class SimulatedExchange(Struct, frozen=True, forbid_unknown_fields=True):
    """A line of the simulated user, and the model's own reply, which is empty if it has none."""

    move: Move
    wording: Literal["test dialogues", "held out"]
    utterance: str
    reply: str
