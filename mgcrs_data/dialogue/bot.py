"""The bot's next turn, from whichever tasks a model has learned."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from mgcrs_data.corpus import Act, Turn
from mgcrs_data.corpus.identity import bare
from mgcrs_data.graph.mentions import QUOTED
from mgcrs_data.graph.names import Matcher, title_of
from mgcrs_data.models.base import Model
from mgcrs_data.models.lookup import look_up
from mgcrs_data.models.upstream import acts_from_goals
from mgcrs_data.tasks import Example, get_task, with_history


class Bot:
    """A model as one side of many conversations. Every method takes one turn of each."""

    def __init__(self, model: Model) -> None:
        self.model, self.tasks = model, model.learned_tasks
        self.items = {title_of(item.name): item for item in model.context.catalogue}

    @cached_property
    def item_finder(self) -> Matcher:
        return Matcher(self.items)

    def ask(self, examples: Sequence[Example], task: str, **given: Any) -> list[Any]:
        """The model's outputs, or None for a task that it has not learned."""
        if task not in self.tasks:
            return [None] * len(examples)
        return self.model.predict([replace(example, task=task, **given) for example in self._posed(examples)])

    def understand(self, examples: Sequence[Example]) -> list[tuple[Act, ...]]:
        return list(map(_as_acts, self.ask(examples, "nlu")))

    def reply(self, examples: Sequence[Example]) -> list[Turn]:
        """The model's own turns, each with an empty text if it has no reply."""
        if (turns := self.model.respond(self._posed(examples))) is not None:
            return turns
        plans = zip(examples, self._plans(examples), strict=True)
        worded = [look_up(replace(example, acts=acts), None, self.model.context) for example, acts in plans]
        direct = [
            task for task in self.tasks if get_task(task).is_end_to_end or get_task(task).is_interactive
        ]
        texts = self.ask(examples, direct[0]) if direct else self.ask(worded, "nlg")
        return list(map(self.turn_of, worded, texts, strict=True))

    def turn_of(self, worded: Example, text: object) -> Turn:
        """The turn that says an `nlg` example. Its items are the new ones that it quotes, if any."""
        text = text.strip() if isinstance(text, str) else ""
        recommends = not worded.acts or worded.acts[0].type == "recommendation"
        quoted = [self.items[title] for title in quoted_titles(text) if recommends and title in self.items]
        new = tuple(item for item in quoted if all(item not in past.items for past in worded.history))
        return Turn("bot", text, acts=worded.acts, items=new or worded.items)

    def _plans(self, examples: Sequence[Example]) -> list[tuple[Act, ...]]:
        if "dap" in self.tasks:
            return list(map(_as_acts, self.ask(examples, "dap")))
        if tuple(self.tasks) == ("item",):  # A model that only ranks items has nothing to do but recommend.
            return [_as_acts(Act("recommendation"))] * len(examples)
        return list(map(_as_acts, acts_from_goals(self.model, self._posed(examples), self.tasks, "chitchat")))

    def _posed(self, examples: Sequence[Example]) -> list[Example]:
        return [with_history(example, self.model.context.history) for example in examples]


def _as_acts(output: object) -> tuple[Act, ...]:
    return (replace(output, provenance="model"),) if isinstance(output, Act) else ()


def quoted_titles(text: str) -> list[str]:
    return list(dict.fromkeys(title_of(name.strip()) for name in QUOTED.findall(text) if bare(name)))
