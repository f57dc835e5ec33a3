"""What a model is asked, and what it answers."""

from typing import Literal, get_args

from msgspec import Struct

from mgcrs_data.corpus.model import Act, Item, ProfileEntry, Triple, Turn

ScoredTask = Literal["nlu", "dap", "nlg", "goal", "topic", "item", "response"]
Task = Literal[ScoredTask, "kbqa"]
TASKS: tuple[ScoredTask, ...] = get_args(ScoredTask)
REPLY_TASKS: tuple[Task, ...] = ("nlg", "response", "kbqa")
# What earlier turns carry: their gold labels, as in the papers, or only what a deployed bot has.
History = Literal["gold", "text"]
HISTORIES: tuple[History, ...] = get_args(History)


class Example(Struct, frozen=True, kw_only=True, gc=False):
    """All that a model may see when it answers `task` for one turn. Fields that a task lacks are empty."""

    dialogue: str
    turn: int
    task: Task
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


class TopicChoice(Struct, frozen=True, forbid_unknown_fields=True):
    """The topics that a model would take up, and its candidates, best first."""

    chosen: tuple[str, ...]
    ranked: tuple[str, ...]


# None is the answer of a model whose text could not be parsed. It counts as wrong.
Output = Act | str | tuple[str, ...] | TopicChoice | None

OUTPUT_TYPES: dict[Task, object] = {
    "nlu": Act,
    "dap": Act,
    "nlg": str,
    "goal": tuple[str, ...],
    "topic": TopicChoice,
    "item": tuple[str, ...],
    "response": str,
    "kbqa": str,
}


def goals_of(acts: tuple[Act, ...]) -> tuple[str, ...]:
    """The distinct goals of some acts; their types in a corpus that has no goals."""
    return tuple(dict.fromkeys(act.goal_or_type for act in acts))


def topics_of(acts: tuple[Act, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(act.topic for act in acts if act.topic))


class Sample(Struct, frozen=True, gc=False):
    """An example with the turn that answers it. Models get these to learn from, never to predict."""

    example: Example
    answer: Turn
    _labelled: Example | None = None

    @property
    def labelled(self) -> Example:
        """The example with the gold labels of its history, which under `--history text` it lacks."""
        return self._labelled or self.example

    @property
    def gold(self) -> Output:
        """The output that is exactly right."""
        match self.example.task:
            case "nlu" | "dap":
                return self.answer.acts[0]
            case "goal":
                return goals_of(self.answer.acts)
            case "topic":
                return TopicChoice(topics_of(self.answer.acts), topics_of(self.answer.acts))
            case "item":
                return tuple(item.id for item in self.answer.items)
            case "nlg" | "response" | "kbqa":
                return self.answer.text
