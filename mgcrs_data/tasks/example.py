"""What a model is asked."""

from typing import Literal, get_args

from msgspec import Struct

from mgcrs_data.corpus.model import Act, Item, ProfileEntry, Triple, Turn

# What earlier turns carry: their gold labels, as in the papers, or only what a deployed bot has.
History = Literal["gold", "text"]
HISTORIES: tuple[History, ...] = get_args(History)


class Example(Struct, frozen=True, kw_only=True, gc=False):
    """All that a model may see when it answers `task` for one turn. Fields that a task lacks are empty."""

    dialogue: str
    turn: int
    task: str
    language: str
    situation: str | None = None
    profile: tuple[ProfileEntry, ...] = ()  # under gold history, with what the earlier turns added
    bot_profile: tuple[ProfileEntry, ...] = ()
    background: tuple[Triple, ...] = ()
    history: tuple[Turn, ...] = ()
    utterance: str | None = None  # nlu, kbqa
    goals: tuple[str, ...] = ()  # topic, item
    topics: tuple[str, ...] = ()  # item
    acts: tuple[Act, ...] = ()  # nlg
    items: tuple[Item, ...] = ()  # nlg
    knowledge: tuple[Triple, ...] = ()  # nlg

    @property
    def previous_acts(self) -> tuple[Act, ...]:
        """The acts of the latest turn that has any."""
        return next((turn.acts for turn in reversed(self.history) if turn.acts), ())


def goals_of(acts: tuple[Act, ...]) -> tuple[str, ...]:
    """The distinct goals of some acts; their types in a corpus that has no goals."""
    return tuple(dict.fromkeys(act.goal_or_type for act in acts))


def topics_of(acts: tuple[Act, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(act.topic for act in acts if act.topic))
