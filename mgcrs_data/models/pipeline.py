"""Understand, plan, look up, say: a model that is a choice of parts."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

from msgspec import NODEFAULT, defstruct
from msgspec.structs import asdict, fields, replace

from mgcrs_data.corpus import Item, Turn
from mgcrs_data.errors import UsageError
from mgcrs_data.models.base import CPU, Context, Hardware, Likelihood, Model, Settings, Training, by_key
from mgcrs_data.models.facts import FactStore
from mgcrs_data.models.lookup import look_up
from mgcrs_data.models.parts import KINDS, Grounding, Network, Part, Plan, Tracker
from mgcrs_data.models.ranking.item_index import item_index
from mgcrs_data.models.reply_templates import fill
from mgcrs_data.models.state import read_state, write_state
from mgcrs_data.tasks import TASKS, Example, Output, Sample, get_task, goals_of, topics_of
from mgcrs_data.tasks.outputs import RANKING, REPLY, TOPICS

_FACTS = "facts.msgpack"


def kinds_for(name: str) -> tuple[str, ...]:
    """The kinds of part that a task's examples must pass through."""
    task = get_task(name)
    if task.output is REPLY:
        return ("generator",) if task.is_given_acts else ("policy", "generator")
    return ("ranker" if task.output is RANKING else "nlu" if task.speaker == "user" else "policy",)


def _tasks_of(kinds: Collection[str]) -> tuple[str, ...]:
    return tuple(task for task in TASKS if set(kinds_for(task)).issubset(kinds))


class Pipeline(Model):
    part_types: ClassVar[Mapping[str, type[Part]]] = {}
    facts: FactStore | None = None

    @staticmethod
    @cache
    def of(*parts: type[Part]) -> type[Pipeline]:
        """The model of these parts. Its settings are the name of each kind's part, and all the parts' own."""
        chosen = {part.kind: part for part in parts}
        own = {f.name: f for part in parts for f in fields(part.settings_type)}
        listed: list[Any] = [(kind, str, "none") for kind in KINDS]
        for name, one in own.items():
            default = one.default if one.default_factory is NODEFAULT else one.default_factory()
            listed.append((name, one.type, default))
        members = {
            "part_types": chosen,
            "settings_type": defstruct(
                "PipelineSettings", listed, bases=(Settings,), frozen=True, kw_only=True
            ),
            "tasks": _tasks_of(chosen),
        }
        return type("Pipeline", (Pipeline,), members)

    def __init__(self, settings: Settings, context: Context) -> None:
        needed = {kind for task in context.tasks for kind in kinds_for(task)}
        if "generator" in needed:  # A model that replies can chat. One that plans its reply picks the item.
            needed |= {"nlu", "policy", *("ranker" for task in context.tasks if get_task(task).is_end_to_end)}
        needed |= {"tracker", *(("network", "grounding") if needed != {"ranker"} else ())}
        self.parts: dict[str, Any] = {}
        for kind, part in self.part_types.items():
            own = part.settings_type(
                **{f: getattr(settings, f) for f in part.settings_type.__struct_fields__}
            )
            if kind in needed and part.is_used(own, context):
                self.parts[kind] = part(own, context)
                # A part may resolve a default, such as the backbone for the language.
                settings = replace(settings, **asdict(self.parts[kind].settings))
        super().__init__(settings, context)
        self.tracker: Tracker = self.parts.get("tracker") or Tracker(Settings(), context)
        self.network: Network = self.parts.get("network") or Network(Settings(), context)
        self.grounding: Grounding = self.parts.get("grounding") or Grounding(Settings(), context)
        self.grounding.ranker = self.parts.get("ranker")
        for kind in self.parts.keys() - {"tracker", "network"}:
            self.parts[kind].network = self.network

    @property
    def learned_tasks(self) -> tuple[str, ...]:
        return _tasks_of(self.parts)

    def fit(self, training: Training) -> None:
        training = self.grounding.with_pretraining(training)
        for part in self.parts.values():
            part.fit(training)
            if part is self.tracker:
                training = self.tracker.track_training(training)
        if "generator" in self.parts:
            self.facts = FactStore.fit(training.drawn_samples(self.context.seed, "nlg"))

    def predict(self, examples: Sequence[Example]) -> list[Output]:
        return [output.text if isinstance(output, Turn) else output for output, _ in self._answers(examples)]

    def respond(self, examples: Sequence[Example]) -> list[Turn] | None:
        if "generator" not in self.parts:
            return None
        return [output for output, _ in self._answers(examples) if isinstance(output, Turn)]

    def confidence(self, examples: Sequence[Example]) -> list[float]:
        return [confidence for _, confidence in self._answers(examples)]

    def _answers(self, examples: Sequence[Example]) -> list[tuple[Output | Turn, float]]:
        if lacking := {example.task for example in examples}.difference(self.learned_tasks):
            raise UsageError(f"the model has learned {', '.join(self.learned_tasks)}, and not {min(lacking)}")
        tracked, answers = self.tracker.track(examples), dict[int, tuple[Output | Turn, float]]()
        with self.network.inference():
            for batch in self.network.read(tracked):
                answers.update(zip(batch, self._answer([tracked[index] for index in batch]), strict=True))
        return [answers[index] for index in range(len(examples))]

    def _answer(self, examples: list[Example]) -> list[tuple[Output | Turn, float]]:
        plans = by_key(examples, lambda example: kinds_for(example.task)[0], self._plan)
        turns = list(zip(examples, plans, strict=True))
        outputs = by_key(turns, lambda turn: kinds_for(turn[0].task)[-1], self._outputs)
        return [(output, plan.confidence) for output, plan in zip(outputs, plans, strict=True)]

    def _plan(self, kind: str, examples: list[Example]) -> list[Plan]:
        if kind not in ("nlu", "policy"):
            return [Plan(example.acts) for example in examples]
        part = self.parts[kind]
        return self.grounding.revise(
            examples, part.understand(examples) if kind == "nlu" else part.plan(examples)
        )

    def _outputs(self, kind: str, turns: list[tuple[Example, Plan]]) -> Sequence[Output | Turn]:
        if kind == "ranker":
            return list(self.parts[kind].rank([example for example, _ in turns]))
        if kind == "generator":
            return self._say([self._look_up(*turn) for turn in turns])
        return [plan_output(example, plan) for example, plan in turns]

    def _look_up(self, example: Example, plan: Plan) -> tuple[Example, Plan]:
        """The `nlg` example of a plan. What was asked and is not known is never guessed."""
        if get_task(example.task).is_given_acts:
            return example, plan
        planned = replace(example, task="nlg", acts=plan.acts)
        if plan.template:
            return replace(planned, items=plan.items, knowledge=plan.knowledge), plan
        worded = replace(look_up(planned, self.facts, self.context), items=self._offer(example, plan))
        if _is_unanswered(worded) and plan.acts[0].topic:
            plan = plan._replace(template="unknown")
        return worded, plan

    def _offer(self, example: Example, plan: Plan) -> tuple[Item, ...]:
        """An offer's item is its topic or, where a corpus keeps the two apart, the catalogue's best."""
        if plan.offers and (topic := plan.acts[0].topic):
            return (Item(topic, topic),)
        if not (plan.offers and "ranker" in self.parts):
            return ()
        topics = plan.topics.chosen if plan.topics else topics_of(plan.acts)
        (ranking,) = self.parts["ranker"].rank([replace(example, goals=goals_of(plan.acts), topics=topics)])
        return tuple(self.context.catalogue[item_index(self.context).numbers[id_]] for id_ in ranking[:1])

    def _say(self, turns: list[tuple[Example, Plan]]) -> list[Turn]:
        """Where the generator has no reply whose facts check, a template states them."""
        generated = iter(
            self.parts["generator"].generate([example for example, plan in turns if not plan.template])
        )
        said = []
        for example, plan in turns:
            plain = "offer" if example.items else "answer" if example.knowledge else plan.fallback
            template = plan.template or ("unknown" if _is_unanswered(example) else plain)
            text = plan.text if plan.template else next(generated)
            text = text or fill(template, example, self.context.entities, plan.subject, plan.relation)
            said.append(
                Turn("bot", text, acts=example.acts, items=example.items, knowledge=example.knowledge)
            )
        return said

    def likelihood(self, samples: Sequence[Sample]) -> list[Likelihood] | None:
        if "network" not in self.parts:
            return None
        tracked = self.tracker.track([sample.example for sample in samples])
        return self.network.likelihood([Sample(e, s.answer) for e, s in zip(tracked, samples, strict=True)])

    def hardware(self) -> Hardware:
        return next((own for part in self.parts.values() if (own := part.hardware()) != CPU), CPU)

    def save(self, folder: Path) -> None:
        if self.facts:
            write_state(folder / _FACTS, self.facts)
        for part in self.parts.values():
            part.save(folder)

    def restore(self, folder: Path) -> None:
        self.facts = read_state(folder / _FACTS, FactStore) if "generator" in self.parts else None
        for part in self.parts.values():
            part.restore(folder)


def _is_unanswered(example: Example) -> bool:
    """Whether an `nlg` example takes up an attribute of the turn before, and has no fact of it."""
    asked = {name for act in example.previous_acts for name in act.attributes}
    taken_up = any(asked.intersection(act.attributes) for act in example.acts[:1])
    return taken_up and not (example.knowledge or example.items)


def plan_output(example: Example, plan: Plan) -> Output:
    """What the example's task asks of a plan: its act, its goals or its topics."""
    task = get_task(example.task)
    if task.output is TOPICS and plan.topics:
        return plan.topics
    return task.output.gold(Turn(task.speaker, "", acts=plan.acts))
