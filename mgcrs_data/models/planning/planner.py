"""Puts cues, topics and attributes together into acts."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, cast

from msgspec import Struct
from msgspec.structs import replace

from mgcrs_data.corpus import Act, Item
from mgcrs_data.corpus.model import DialogueType, Speaker
from mgcrs_data.models.base import Context, Training
from mgcrs_data.models.planning.attributes import attribute_candidates
from mgcrs_data.models.planning.cues import Beliefs, CueReader, Inputs
from mgcrs_data.models.planning.topics import NO_TOPIC, Habits, topic_candidates
from mgcrs_data.models.recommending.recommender import Recommender
from mgcrs_data.models.recommending.shelf import shelf_of
from mgcrs_data.models.sparse import Ranker
from mgcrs_data.tasks import Example, Material, Output, Sample, TopicChoice, goals_of, topics_of

_MOST_DIALOGUES = 10_000
MOST_RANKED_TURNS, _CHUNK = 6_000, 512
# Scores are F1 over sets, for which a label is worth giving well below even odds.
_ATTRIBUTE_THRESHOLD, _FURTHER_TOPIC_THRESHOLD = 0.3, 0.4


def drawn_materials(training: Training, seed: int) -> list[Material]:
    """The dialogues that the learners without a transformer take. All of them get the same draw."""
    return [material.at_most(_MOST_DIALOGUES, seed) for material in training.best_at_hand]


class Plan(NamedTuple):
    """What a turn does, or should do."""

    acts: tuple[Act, ...]
    items: tuple[Item, ...]
    topics: TopicChoice
    confidence: float
    ranked_items: tuple[str, ...] = ()

    def output(self, example: Example) -> Output:
        """The part of the plan that the example's task asks for."""
        if example.task == "item":
            return self.ranked_items
        if example.task == "goal":
            return goals_of(self.acts)
        return self.topics if example.task == "topic" else self.acts[0]


class _Side(Struct):
    """What is learned of one speaker's turns."""

    reader: CueReader
    topics: Ranker
    attributes: Ranker


class Planner(Struct):
    """Understands a user's turn and plans the bot's."""

    sides: dict[Speaker, _Side]
    habits: Habits
    topicless_goals: list[str]
    recommender: Recommender | None

    @classmethod
    def fit(cls, training: Training, context: Context) -> Planner:
        groups = [
            group
            for material in drawn_materials(training, context.seed)
            for group in material.by_dialogue("nlu", "dap")
        ]
        samples = [sample for group in groups for sample in group]
        unseen = held_out_habits(groups)
        speakers: dict[Speaker, Inputs] = {
            "user": "all" if context.history == "gold" else "text and goal",
            "bot": "all",
        }
        sides = {
            speaker: _fit_side([s for s in samples if s.answer.speaker == speaker], inputs, unseen, context)
            for speaker, inputs in speakers.items()
        }
        recommends = context.catalogue and {"item", "response"} & set(context.tasks)
        recommender = Recommender.fit(training, context) if recommends else None
        return cls(sides, Habits.fit(samples), topicless_goals(samples), recommender)

    def read(self, examples: Sequence[Example]) -> list[Beliefs]:
        """The linear model's beliefs about each example's turn."""
        read = {
            speaker: iter(side.reader.read([e for e in examples if speaker_of(e) == speaker]))
            for speaker, side in self.sides.items()
        }
        return [next(read[speaker_of(example)]) for example in examples]

    def plan(
        self, examples: Sequence[Example], context: Context, beliefs: Sequence[Beliefs] | None = None
    ) -> list[Plan]:
        """A plan for each example, from the given beliefs or else from the linear model's."""
        plans: dict[int, Plan] = {}
        for speaker, side in self.sides.items():
            theirs = [index for index, example in enumerate(examples) if speaker_of(example) == speaker]
            for start in range(0, len(theirs), _CHUNK):
                chunk = theirs[start : start + _CHUNK]
                posed = [examples[index] for index in chunk]
                held = side.reader.read(posed) if beliefs is None else [beliefs[index] for index in chunk]
                plans.update(zip(chunk, self._plan(side, posed, held, context), strict=True))
        return [plans[index] for index in range(len(examples))]

    def _plan(
        self, side: _Side, examples: list[Example], beliefs: list[Beliefs], context: Context
    ) -> list[Plan]:
        steps = [likeliest_steps(held) for held in beliefs]
        goals = ["+".join(e.goals or goals_of(acts)) for e, (acts, _) in zip(examples, steps, strict=True)]
        turns = list(zip(examples, goals, beliefs, strict=True))
        ranked = side.topics.rank(
            [topic_candidates(e, g, held, self.habits, context) for e, g, held in turns]
        )
        choices = [choose_topics(scores) for scores in ranked]
        firsts = [choice.chosen[0] if choice.chosen else None for choice in choices]
        attributes = side.attributes.rank(
            [
                attribute_candidates(e, g, t, held, context)
                for (e, g, held), t in zip(turns, firsts, strict=True)
            ]
        )
        plans = []
        for example, (bare_acts, confidence), choice, topic, scores, held in zip(
            examples, steps, choices, firsts, attributes, beliefs, strict=True
        ):
            names = tuple(name for name, score in scores.items() if score > _ATTRIBUTE_THRESHOLD)
            acts = tuple(
                Act(
                    act.type,
                    None if act.goal_or_type in self.topicless_goals else topic,
                    names,
                    act.goal,
                    "model",
                )
                for act in bare_acts
            )
            plan = Plan(acts, (), choice, confidence)
            plans.append(self._with_items(plan, example, held.get(("offer", ()), 0) > 0.5, context))
        return plans

    def _with_items(self, plan: Plan, example: Example, offers: bool, context: Context) -> Plan:
        """An offer's item is its topic, or where a corpus keeps the two apart, the catalogue's best."""
        topic = plan.acts[0].topic
        if example.task == "item" and self.recommender:
            return plan._replace(ranked_items=self.recommender.rank([example], context)[0])
        if not offers or example.task != "response":
            return plan
        if topic or not self.recommender:
            return plan._replace(items=(Item(topic, topic),) if topic else ())
        posed = replace(example, goals=goals_of(plan.acts), topics=plan.topics.chosen)
        best = self.recommender.rank([posed], context)[0][0]
        return plan._replace(items=(context.catalogue[shelf_of(context).numbers[best]],))


def speaker_of(example: Example) -> Speaker:
    return "user" if example.task == "nlu" else "bot"


def held_out_habits(groups: Sequence[list[Sample]]) -> dict[str, Habits]:
    """By dialogue: a ranker must learn how far to trust habits that its own dialogue had no part in."""
    halves = [Habits.fit(sample for group in groups[half::2] for sample in group) for half in (1, 0)]
    return {group[0].example.dialogue: halves[index % 2] for index, group in enumerate(groups)}


def topicless_goals(samples: Sequence[Sample]) -> list[str]:
    acts = [act for sample in samples for act in sample.answer.acts]
    return sorted({act.goal_or_type for act in acts} - {act.goal_or_type for act in acts if act.topic})


def _fit_side(samples: list[Sample], inputs: Inputs, unseen: dict[str, Habits], context: Context) -> _Side:
    reader, beliefs, _ = CueReader.fit(samples, inputs)
    turns = list(zip(samples, beliefs, strict=True))[:: len(samples) // MOST_RANKED_TURNS + 1]
    topics, attributes = [], []
    for sample, held in turns:
        example, acts = sample.example, sample.answer.acts
        goal = "+".join(goals_of(acts))
        topics.append(topic_candidates(example, goal, held, unseen[example.dialogue], context))
        attributes.append(attribute_candidates(example, goal, acts[0].topic, held, context))
    return _Side(
        reader,
        Ranker.fit(topics, [topics_of(sample.answer.acts) or (NO_TOPIC,) for sample, _ in turns]),
        Ranker.fit(attributes, [sample.answer.acts[0].attributes for sample, _ in turns]),
    )


def likeliest_steps(beliefs: Beliefs) -> tuple[tuple[Act, ...], float]:
    """The likeliest plan of the likeliest type, as acts with no topic yet, and its probability."""
    plans = {labels: probability for (kind, labels), probability in beliefs.items() if kind == "plan"}
    types: defaultdict[str, float] = defaultdict(float)
    for labels, probability in plans.items():
        types[labels[0]] += probability
    if not plans:
        return (Act("chitchat"),), 0.0
    best = max(plans, key=lambda labels: (types[labels[0]], plans[labels]))
    steps = zip(best[::2], best[1::2], strict=True)
    return tuple(Act(cast(DialogueType, type_), goal=goal or None) for type_, goal in steps), plans[best]


def choose_topics(scores: dict[str, float]) -> TopicChoice:
    ranked = tuple(name for name in scores if name != NO_TOPIC)
    if next(iter(scores)) == NO_TOPIC:
        return TopicChoice((), ranked[:10])
    further = (name for name in ranked[1:] if scores[name] > _FURTHER_TOPIC_THRESHOLD)
    return TopicChoice((ranked[0], *further), ranked[:10])
