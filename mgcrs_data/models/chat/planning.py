"""The bot's next turn, from whichever tasks a model has learned, and never with a refused item."""

from collections.abc import Collection
from typing import Any, Protocol, runtime_checkable

from msgspec.structs import replace

from mgcrs_data.corpus import TYPES, Act, Turn
from mgcrs_data.corpus.identity import bare
from mgcrs_data.formats.durecdial import goal_type
from mgcrs_data.formats.labels import LABELS
from mgcrs_data.graph.names import Matcher, title_of
from mgcrs_data.models.base import Model
from mgcrs_data.models.chat.reactions import refused, words
from mgcrs_data.models.facts import Facts
from mgcrs_data.models.grounding import grounded
from mgcrs_data.models.wording.neighbours import guesses_facts
from mgcrs_data.models.wording.slots import QUOTED
from mgcrs_data.tasks import Example, Task, goals_of, with_history


@runtime_checkable
class _Selective(Protocol):
    """A model that learns only the tasks of its run."""

    @property
    def learned_tasks(self) -> tuple[Task, ...]: ...


@runtime_checkable
class _Remembering(Protocol):
    """A model that knows no facts but the graph's and these. Any other value that it states is made up."""

    @property
    def facts(self) -> Facts: ...


class Bot:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.tasks = model.learned_tasks if isinstance(model, _Selective) else model.tasks
        self._by_id = {item.id: item for item in model.context.catalogue}
        self.items = {title_of(item.name): item for item in model.context.catalogue}

    def ask(self, example: Example, task: Task, **given: Any) -> Any:
        """The model's output, or None for a task that it has not learned."""
        posed = with_history(replace(example, task=task, **given), self.model.context.history)
        return self.model.predict([posed])[0] if task in self.tasks else None

    def turn(self, example: Example) -> Turn:
        titles = [title_of(value) for value in refused(example.profile)]
        banned, named = set(map(bare, titles)) - {""}, Matcher(titles).find
        planned = self._plan(example)
        acts = self._allowed(planned, example, banned)
        facts = self.model.facts if isinstance(self.model, _Remembering) else None
        worded = grounded(example, acts, facts or Facts({}), self.model.context)
        if facts and guesses_facts(worded):
            asked = {name for act in example.previous_acts for name in act.attributes}
            if acts[0].attributes[0] in asked:
                return Turn("bot", words(example.language)["ignorant"], acts=acts)
            worded = replace(worded, acts=(acts := (replace(acts[0], attributes=()),)))
        # A model's own `response` knows its own facts, but may follow a plan that has been overruled.
        attempts = [example, worded] if acts == planned else [worded, example]
        replies = ((self.ask(attempt, attempt.task) or "").strip() for attempt in attempts)
        # The user can judge an item that was put into the plan only if the reply names it.
        due = bare(title_of(worded.items[0].name)) if worded.items and acts != planned else ""
        text = next((r for r in replies if bare(r) and due in bare(r) and not named(r)), None)
        if text is None:
            stock = words(example.language)
            text = (
                stock["offer"].format(item=title_of(worded.items[0].name)) if worded.items else stock["ask"]
            )
        quoted = [self.items[title] for title in quoted_titles(text) if title in self.items]
        recommends = not acts or acts[0].type == "recommendation"
        new = tuple(
            item for item in quoted if recommends and all(item not in t.items for t in example.history)
        )
        return Turn("bot", text, acts=acts, items=new or worded.items)

    def _plan(self, example: Example) -> tuple[Act, ...]:
        if act := self.ask(example, "dap"):
            return (replace(act, provenance="model"),)
        if not (goals := self.ask(example, "goal")):
            # A model that only ranks items has nothing to do but recommend.
            only_items = tuple(self.tasks) == ("item",)
            return (Act("recommendation", provenance="model"),) if only_items else ()
        topics = self.ask(example, "topic", goals=tuple(goals))
        return (_act_of(goals[0], next(iter(topics.chosen), None) if topics else None),)

    def _allowed(self, acts: tuple[Act, ...], example: Example, banned: Collection[str]) -> tuple[Act, ...]:
        """The plan, with the best other item where it names a refused one, or recommends but names none."""
        if not acts:
            return acts
        act = acts[0]
        if act.topic and bare(title_of(act.topic)) not in banned:
            return acts
        if act.type != "recommendation":
            return (replace(act, topic=None, attributes=()),) if act.topic else acts
        goals, offered = goals_of(acts), {item for turn in example.history for item in turn.items}
        ranked = [self._by_id.get(id_) for id_ in self.ask(example, "item", goals=goals) or ()]
        topics = self.ask(example, "topic", goals=goals)
        ranked += [self.items.get(topic) for topic in (topics.ranked if topics else ())]
        names = (title_of(item.name) for item in ranked if item and item not in offered)
        return (replace(act, topic=next((name for name in names if bare(name) not in banned), None)),)


def quoted_titles(text: str) -> list[str]:
    return list(dict.fromkeys(title_of(name.strip()) for name in QUOTED.findall(text) if bare(name)))


def _act_of(goal: str, topic: str | None) -> Act:
    """A corpus without goals has its types in their place."""
    for type_ in TYPES:
        if goal == type_:
            return Act(type_, topic, provenance="model")
    return Act(goal_type(goal) or LABELS["tgredial"]["types"].get(goal, "chitchat"), topic, (), goal, "model")
