"""The tracker `linear`: under `--history text`, the model labels the earlier turns itself."""

from collections.abc import Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from mgcrs_data.corpus import Act, Item, Turn
from mgcrs_data.corpus.model import Speaker
from mgcrs_data.models.act_labels import OFFER, LabelProbs, completed, likeliest_steps
from mgcrs_data.models.base import Context, Share, Training, thinned
from mgcrs_data.models.history import RECENT, goal_name, shared_histories
from mgcrs_data.models.memo import PrefixMemo
from mgcrs_data.models.nlu.act_predictor import MOST_RANKED_TURNS, ActSettings
from mgcrs_data.models.nlu.classifier import ActClassifier
from mgcrs_data.models.parts import Tracker
from mgcrs_data.models.ranking.item_index import item_index
from mgcrs_data.models.ranking.topics import (
    NO_TOPIC,
    TopicTransitions,
    held_out_transitions,
    topic_candidates,
    topicless_goals,
)
from mgcrs_data.models.sparse import CandidateRanker, Features
from mgcrs_data.tasks import Example, Material, Sample, get_task, topics_of

_SPEAKERS: tuple[Speaker, ...] = ("user", "bot")


class TrackerSettings(ActSettings, frozen=True, kw_only=True):
    tracked_attribute_threshold: Share = 0.4


class _State(Struct):
    classifiers: dict[Speaker, ActClassifier]  # They read no labels, so no error carries over.
    topics: CandidateRanker
    transitions: TopicTransitions
    topicless_goals: list[str]


class LinearTracker(Tracker):
    """Gives each turn the acts and items that its own text and the turns before it show."""

    settings_type, state_type = TrackerSettings, _State
    settings: TrackerSettings
    state: _State
    _held_out: dict[str, _State]  # For each training dialogue, a state that has not seen it.

    def __init__(self, settings: TrackerSettings, context: Context) -> None:
        super().__init__(settings, context)
        self._known = PrefixMemo[Turn, Turn]()

    @classmethod
    def is_used(cls, settings: TrackerSettings, context: Context) -> bool:
        return context.history == "text"

    def fit(self, training: Training) -> None:
        groups = [
            [
                Sample(replace(s.example, history=s.labelled.history, utterance=s.answer.text), s.answer)
                for s in group
            ]
            for group in training.drawn_dialogues(self.context.seed, "nlu", "dap")
        ]
        samples, unseen = [sample for group in groups for sample in group], held_out_transitions(groups)
        fits, candidates, right = {}, [], []
        for speaker in _SPEAKERS:
            own = [sample for sample in samples if sample.answer.speaker == speaker]
            fits[speaker] = fit = ActClassifier.fit(own, "text", self.settings.classifier_strength, folds=3)
            for sample, probs in thinned(list(zip(own, fit.probs, strict=True)), MOST_RANKED_TURNS):
                example, acts = sample.example, sample.answer.acts
                candidates.append(self._topic_candidates(example, acts, probs, unseen[example.dialogue]))
                right.append(topics_of(acts) or (NO_TOPIC,))
        self.state = _State(
            {speaker: fit.classifier for speaker, fit in fits.items()},
            CandidateRanker.fit(candidates, right, self.settings),
            TopicTransitions.fit(samples),
            topicless_goals(samples),
        )
        self._held_out = {}
        for id_, transitions in unseen.items():
            classifiers = {speaker: fit.held_out.get(id_, fit.classifier) for speaker, fit in fits.items()}
            self._held_out[id_] = replace(self.state, classifiers=classifiers, transitions=transitions)

    def track_training(self, training: Training) -> Training:
        """The samples have the tracker's errors in them, as those at test will."""

        def tracked(material: Material) -> Material:
            known: dict[str, tuple[Turn, ...]] = {}

            def edit(group: list[Sample]) -> list[Sample]:
                last = group[-1].example
                if len(known.get(last.dialogue, ())) < len(last.history):
                    known[last.dialogue] = self._label(last, self._held_out.get(last.dialogue, self.state))
                turns = known.get(last.dialogue, ())
                return [replace(s, example=_with_start_of(turns, s.example)) for s in group]

            return material.edited(edit)

        return training.mapped(tracked)

    def track(self, examples: Sequence[Example]) -> list[Example]:
        """The examples of one dialogue share the work."""
        labelled = list(examples)
        for indices in shared_histories(examples, lambda e: (e.dialogue, e.situation, e.profile)):
            latest = examples[indices[0]]
            key = latest.dialogue, latest.situation, latest.profile
            turns = self._known.results(key, latest.history, partial(self._label, latest, self.state))
            for index in indices:
                labelled[index] = _with_start_of(turns, examples[index])
        return labelled

    def _label(self, example: Example, state: _State, known: tuple[Turn, ...] = ()) -> tuple[Turn, ...]:
        """The history's turns after the `known` ones, with predicted labels that depend on no later turn."""
        turns, start, settings = example.history, get_task("dap").pose(example), self.settings
        heard = [
            replace(start, turn=n, history=turns[max(n - RECENT, 0) : n], utterance=turns[n].text)
            for n in range(len(known), len(turns))
        ]
        predicted = {
            speaker: iter(classifier.predict([e for e in heard if turns[e.turn].speaker == speaker]))
            for speaker, classifier in state.classifiers.items()
        }
        labelled = list(known)
        for turn, one in zip(turns[len(known) :], heard, strict=True):
            one, probs = replace(one, history=tuple(labelled[-RECENT:])), next(predicted[turn.speaker])
            steps, _ = likeliest_steps(probs)
            (scores,) = state.topics.rank([self._topic_candidates(one, steps, probs, state.transitions)])
            likely = (label for label, p in probs.items() if p > settings.tracked_attribute_threshold)
            attributes = tuple(names[0] for kind, names in likely if kind == "attribute")
            acts = completed(steps, next(iter(scores)) or None, attributes, state.topicless_goals)
            offers = turn.speaker == "bot" and probs.get(OFFER, 0) > settings.offer_threshold
            labelled.append(
                Turn(turn.speaker, turn.text, None, acts, self._offer(one, acts) if offers else ())
            )
        return tuple(labelled[len(known) :])

    def _topic_candidates(
        self, example: Example, acts: tuple[Act, ...], probs: LabelProbs, transitions: TopicTransitions
    ) -> dict[str, Features]:
        titles = [item.title for item in item_index(self.context).named_in(example.utterance or "")]
        return topic_candidates(example, goal_name(acts), probs, transitions, self.context, titles)

    def _offer(self, example: Example, acts: tuple[Act, ...]) -> tuple[Item, ...]:
        """The item that an offer names: its topic, or else the longest new title of the catalogue."""
        earlier = {item for turn in example.history for item in turn.items}
        named = [i for i in item_index(self.context).named_in(example.utterance or "") if i not in earlier]
        return (max(named, key=lambda item: (item.title == acts[0].topic, len(item.title))),) if named else ()


def _with_start_of(turns: tuple[Turn, ...], example: Example) -> Example:
    return replace(example, history=turns[: len(example.history)])
