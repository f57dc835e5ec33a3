"""A speaker's acts from label probabilities: the likeliest plan, then a ranked topic and attributes."""

from collections.abc import Sequence

from msgspec import Struct

from mgcrs_data.corpus.model import Speaker
from mgcrs_data.models.act_labels import (
    OFFER,
    LabelProbs,
    completed,
    likeliest_steps,
)
from mgcrs_data.models.base import Context, Positive, Share, Training, thinned
from mgcrs_data.models.history import goal_name
from mgcrs_data.models.nlu.classifier import ActClassifier, FeatureSet
from mgcrs_data.models.parts import Plan
from mgcrs_data.models.ranking.attributes import attribute_candidates
from mgcrs_data.models.ranking.topics import (
    NO_TOPIC,
    TopicTransitions,
    choose_topics,
    held_out_transitions,
    topic_candidates,
    topicless_goals,
)
from mgcrs_data.models.sparse import CandidateRanker, RankerSettings
from mgcrs_data.tasks import Example, topics_of

MOST_RANKED_TURNS = 6_000


class ActSettings(RankerSettings, frozen=True, kw_only=True):
    classifier_strength: Positive = 10.0  # The inverse of the L2 penalty.
    # Scores are F1 over sets, for which a label is worth giving well below even odds.
    attribute_threshold: Share = 0.3
    topic_threshold: Share = 0.4  # For a topic beside the first.
    offer_threshold: Share = 0.5


class ActPredictor(Struct):
    classifier: ActClassifier
    topics: CandidateRanker
    attributes: CandidateRanker
    transitions: TopicTransitions
    topicless_goals: list[str]

    @classmethod
    def fit(
        cls,
        training: Training,
        speaker: Speaker,
        features: FeatureSet,
        settings: ActSettings,
        context: Context,
    ) -> ActPredictor:
        groups = training.drawn_dialogues(context.seed, "nlu", "dap")
        samples, unseen = [sample for group in groups for sample in group], held_out_transitions(groups)
        own = [sample for sample in samples if sample.answer.speaker == speaker]
        classifier, probs, _ = ActClassifier.fit(own, features, settings.classifier_strength)
        turns = thinned(list(zip(own, probs, strict=True)), MOST_RANKED_TURNS)
        topics, attributes, golds = [], [], [sample.answer.acts for sample, _ in turns]
        for (sample, held), acts in zip(turns, golds, strict=True):
            example, goal = sample.example, goal_name(acts)
            topics.append(topic_candidates(example, goal, held, unseen[example.dialogue], context))
            attributes.append(attribute_candidates(example, goal, acts[0].topic, held, context))
        return cls(
            classifier,
            CandidateRanker.fit(topics, [topics_of(acts) or (NO_TOPIC,) for acts in golds], settings),
            CandidateRanker.fit(attributes, [acts[0].attributes for acts in golds], settings),
            TopicTransitions.fit(samples),
            topicless_goals(samples),
        )

    def plans(
        self,
        examples: Sequence[Example],
        probs: Sequence[LabelProbs],
        settings: ActSettings,
        context: Context,
    ) -> list[Plan]:
        steps = list(map(likeliest_steps, probs))
        goals = [goal_name(acts, e.goals) for e, (acts, _) in zip(examples, steps, strict=True)]
        turns = list(zip(examples, goals, probs, strict=True))
        ranked = self.topics.rank([topic_candidates(*turn, self.transitions, context) for turn in turns])
        choices = [choose_topics(scores, settings.topic_threshold) for scores in ranked]
        firsts = [next(iter(choice.chosen), None) for choice in choices]
        attributes = self.attributes.rank(
            [
                attribute_candidates(e, g, t, held, context)
                for (e, g, held), t in zip(turns, firsts, strict=True)
            ]
        )
        plans = []
        for (acts, confidence), choice, topic, scores, held in zip(
            steps, choices, firsts, attributes, probs, strict=True
        ):
            names = tuple(name for name, score in scores.items() if score > settings.attribute_threshold)
            offers = held.get(OFFER, 0) > settings.offer_threshold
            plans.append(
                Plan(completed(acts, topic, names, self.topicless_goals), choice, confidence, offers)
            )
        return plans
