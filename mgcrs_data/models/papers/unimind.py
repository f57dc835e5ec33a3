"""UniMIND (Deng et al., "A Unified Multi-task Learning Framework for Multi-goal Conversational
Recommender Systems", section 4): four tasks in one encoder-decoder, then a tuned copy for each.
"""

from collections import Counter
from pathlib import Path
from typing import Any, Literal

from msgspec.structs import replace

from mgcrs_data.models.base import Context, Count, Training
from mgcrs_data.models.lookup import given_facts
from mgcrs_data.models.neural.networks import Decoder
from mgcrs_data.models.neural.rows import Row
from mgcrs_data.models.neural.weights import Weights, copy_weights, put_weights, read_weights, write_weights
from mgcrs_data.models.papers.base import Rows, flat
from mgcrs_data.models.papers.generative import GenerativeSettings
from mgcrs_data.models.papers.layouts import reply_passage
from mgcrs_data.models.papers.passages import Passage, Segment
from mgcrs_data.models.papers.seq2seq import Seq2Seq
from mgcrs_data.models.state import read_state, write_state
from mgcrs_data.models.upstream import predict_upstream
from mgcrs_data.tasks import Example, Sample, get_task, goals_of, topics_of
from mgcrs_data.tasks.outputs import REPLY

Input = Literal["gold", "predicted", "none"]
_STEPS: tuple[str, ...] = ("goal", "topic", "item")
_SHARED, _LEARNED = "shared", "unimind.msgpack"
# A goal is to recommend if at least this share of its turns in training did.
_RECOMMENDS = 0.1


class UniMindSettings(GenerativeSettings, frozen=True, kw_only=True):
    """`epochs` are those of multi-task training."""

    prompts: Literal["natural", "special"] = "natural"
    tuning_epochs: Count | None = None  # For each task afterwards. None: a third of `epochs`.
    # What a reply is given of each sub-task. `response` sees no gold, so there gold means predicted.
    goal_input: Input = "gold"
    topic_input: Input = "gold"
    item_input: Input = "gold"
    gold_facts: bool = True  # Whether `nlg` reads the turn's own triples, or those that its topics have.


class UniMind(Seq2Seq):
    tasks = ("nlg", "goal", "topic", "item", "response")
    settings_type = UniMindSettings
    settings: UniMindSettings

    def __init__(self, settings: UniMindSettings, context: Context) -> None:
        if settings.tuning_epochs is None:
            settings = replace(settings, tuning_epochs=settings.epochs // 3)
        super().__init__(settings, context)
        self._inputs = dict(
            zip(_STEPS, (settings.goal_input, settings.topic_input, settings.item_input), strict=True)
        )
        self._catalogue = {item.id: item for item in context.catalogue}
        self._recommending: list[str] = []
        # The weights of each tuned copy, and of the model that they started from. One is in the network.
        self._copies: dict[str, Weights] = {}
        self._loaded = _SHARED

    @property
    def training_tasks(self) -> tuple[str, ...]:
        replies = [
            task for task in self.tasks if get_task(task).output is REPLY and task in self.context.tasks
        ]
        return (*_STEPS, *(replies or ["response"]))

    @property
    def learned_tasks(self) -> tuple[str, ...]:
        return self.tasks

    def fit(self, training: Training) -> None:
        turns = [s.answer for material in training.best_at_hand for s in material.samples("goal")]
        seen = Counter(goal for turn in turns for goal in goals_of(turn.acts)[:1])
        offers = Counter(goal for turn in turns if turn.items for goal in goals_of(turn.acts)[:1])
        self._recommending = [goal for goal in offers if offers[goal] >= _RECOMMENDS * seen[goal]]
        super().fit(training)

    def _train(self, rows: Rows, dev: Rows, checkpoints: Path | None) -> None:
        self._stage("multi-task training", flat(rows), flat(dev), self.settings.epochs, checkpoints)
        needed = {_copy_of(task) for asked in self.context.tasks for task in (asked, *self._predicted(asked))}
        for name in dict.fromkeys(map(_copy_of, self.training_tasks)):
            own, own_dev = (
                flat({t: r for t, r in part.items() if _copy_of(t) == name}) for part in (rows, dev)
            )
            if name in needed and own and self.settings.tuning_epochs:
                if not self._copies:
                    self._copies[_SHARED] = copy_weights(self.network)
                self._stage(f"tuning for {name}", own, own_dev, self.settings.tuning_epochs, checkpoints)
                self._copies[name] = copy_weights(self.network)
                put_weights(self.network, self._copies[_SHARED])

    def _decoder(self, task: str) -> Decoder:
        self._load(_copy_of(task) if _copy_of(task) in self._copies else _SHARED)
        return self.network

    def _load(self, name: str) -> None:
        if name != self._loaded:
            put_weights(self.network, self._copies[name])
            self._loaded = name

    def _prompt(self, example: Example) -> Segment:
        if self.settings.prompts == "natural":
            return super()._prompt(example)
        return Segment("bot" if get_task(example.task).output is REPLY else example.task)

    def _row(self, sample: Sample) -> Row:
        """A reply is learned from its gold goals, topics and items."""
        if get_task(sample.example.task).output is REPLY:
            given = replace(sample.example, acts=sample.answer.acts, items=sample.answer.items)
            sample = Sample(self._gold(given), sample.answer)
        return super()._row(sample)

    def _gold(self, example: Example) -> Example:
        kept = {step for step in _STEPS if self._inputs[step] != "none"}
        return replace(
            example,
            goals=goals_of(example.acts) if "goal" in kept else (),
            topics=topics_of(example.acts) if "topic" in kept else (),
            items=example.items if "item" in kept else (),
        )

    def _passage(self, example: Example) -> Passage:
        if get_task(example.task).output is not REPLY:
            return super()._passage(example)
        facts = example.knowledge
        if not (get_task(example.task).is_given_acts and self.settings.gold_facts):
            names = (*example.topics, *(item.name for item in example.items))
            facts = tuple(
                dict.fromkeys(f for name in names for f in given_facts(name, example, self.context))
            )
        return reply_passage(example, example.items, facts)

    def _predicted(self, task: str) -> list[str]:
        """The sub-tasks that the model answers itself before it words a reply."""
        record = get_task(task)
        own = ["predicted", "gold"] if record.is_end_to_end else ["predicted"] * record.is_given_acts
        return [step for step in _STEPS if self._inputs[step] in own]

    def _planned(self, task: str, examples: list[Example]) -> list[Example]:
        if get_task(task).output is not REPLY:
            return examples
        predicted = self._predicted(task)
        examples = predict_upstream(
            self, list(map(self._gold, examples)), [t for t in predicted if t != "item"]
        )
        if "item" not in predicted:
            return examples
        rankings: Any = iter(self.predict([get_task("item").pose(e) for e in examples if self._offers(e)]))
        offers = (next(rankings)[:1] if self._offers(example) else () for example in examples)
        return [
            replace(e, items=tuple(map(self._catalogue.__getitem__, ids)))
            for e, ids in zip(examples, offers, strict=True)
        ]

    def _offers(self, example: Example) -> bool:
        """Whether the plan is to recommend, and not to go on about an item that was offered before."""
        offered = {item.title for turn in example.history for item in turn.items}
        recommends = self._inputs["goal"] == "none" or any(g in self._recommending for g in example.goals)
        return recommends and offered.isdisjoint(example.topics)

    def save(self, folder: Path) -> None:
        self._load(_SHARED)
        super().save(folder)
        tuned = [name for name in self._copies if name != _SHARED]
        write_state(folder / _LEARNED, (self._recommending, tuned))
        for name in tuned:
            write_weights(folder / f"{name}.safetensors", self._copies[name])

    def restore(self, folder: Path) -> None:
        super().restore(folder)
        self._recommending, tuned = read_state(folder / _LEARNED, tuple[list[str], list[str]])
        self._copies = {name: read_weights(folder / f"{name}.safetensors") for name in tuned}
        self._copies[_SHARED] = copy_weights(self.network)


def _copy_of(task: str) -> str:
    return "response" if get_task(task).output is REPLY else task
