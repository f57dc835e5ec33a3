"""The bot's next turn, from whichever tasks a model has learned, and never with a refused item."""

from collections.abc import Collection
from typing import Any

from msgspec.structs import replace

from mgcrs_data.corpus import Act, Turn
from mgcrs_data.corpus.identity import bare
from mgcrs_data.dialogue.reactions import refused, words
from mgcrs_data.graph.names import Matcher, title_of
from mgcrs_data.models.base import Model
from mgcrs_data.models.lookup import guesses_facts, look_up
from mgcrs_data.models.slots import QUOTED
from mgcrs_data.models.upstream import acts_from_goals
from mgcrs_data.tasks import Example, goals_of, with_history


class Bot:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.tasks = model.learned_tasks
        self._by_id = {item.id: item for item in model.context.catalogue}
        self.items = {title_of(item.name): item for item in model.context.catalogue}

    def ask(self, example: Example, task: str, **given: Any) -> Any:
        """The model's output, or None for a task that it has not learned."""
        posed = with_history(replace(example, task=task, **given), self.model.context.history)
        return self.model.predict([posed])[0] if task in self.tasks else None

    def turn(self, example: Example) -> Turn:
        titles = [title_of(value) for value in refused(example.profile)]
        banned, named = set(map(bare, titles)) - {""}, Matcher(titles).find
        planned = self._plan(example)
        acts = self._allowed(planned, example, banned)
        worded = look_up(replace(example, acts=acts), self.model.facts, self.model.context)
        if self.model.facts and guesses_facts(worded):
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
        posed = with_history(example, self.model.context.history)
        if act := acts_from_goals(self.model, [posed], self.tasks, "chitchat")[0]:
            return (act,)
        # A model that only ranks items has nothing to do but recommend.
        return (Act("recommendation", provenance="model"),) if tuple(self.tasks) == ("item",) else ()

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
