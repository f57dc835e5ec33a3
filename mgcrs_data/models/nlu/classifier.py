"""TF-IDF and logistic regression from an example to the probability of each act label."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct

from mgcrs_data.models.act_labels import ActLabel, LabelProbs, common_labels, labels_of, to_probs
from mgcrs_data.models.history import goal_runs, latest_text, state_features
from mgcrs_data.models.sparse import Features, Logistic, TfIdf, words
from mgcrs_data.tasks import Example, Sample

_WEIGHTS_BY_AGE = (4.0, 3.0, 1.5, 1.0)


def features(example: Example) -> Features:
    """The last two utterances, where the dialogue stands, and what is known of the user."""
    goal = goal_runs(example)[0][0]
    before = example.history[-1 if example.utterance is not None else -2 :][:1]
    keys = dict.fromkeys(entry.key for entry in example.profile)
    return {
        **dict.fromkeys(state_features(example), 1.0),
        **{f"type {act.type}": 1.0 for act in example.previous_acts[:1]},
        **{f"goal {goal} knowing {key}": 1.0 for key in keys},
        **{f"knowing {key}": 0.5 for key in keys},
        f"knowing {len(keys)} things": 0.5,
        **words(example.situation or "", "at ", 0.5),
        **words(before[0].text if before else "", "before ", 1.5),
        **words(latest_text(example), "last ", 2.5 if example.utterance else 1.75),
    }


def text_features(example: Example) -> Features:
    """An utterance and the three before it, the turn's number and the situation: no label."""
    texts = [example.utterance or "", *(turn.text for turn in reversed(example.history[-3:]))]
    found = {f"turn {min(example.turn, 20)}": 1.0, **words(example.situation or "", "at ", 0.5)}
    for age, (text, weight) in enumerate(zip(texts, _WEIGHTS_BY_AGE, strict=False)):
        found |= words(text, f"{age} ", weight)
    return found


def text_and_goal_features(example: Example) -> Features:
    """Where the earlier labels are guesses, the latest goal is all that is worth trusting of them."""
    return text_features(example) | {f"goal {goal_runs(example)[0][0]}": 1.0}


FeatureSet = Literal["all", "text", "text and goal"]
_FEATURES = {"all": features, "text": text_features, "text and goal": text_and_goal_features}


class CrossFit(NamedTuple):
    """A classifier, and what classifiers make of the samples whose dialogue they have not seen."""

    classifier: ActClassifier
    probs: list[LabelProbs]
    held_out: dict[str, ActClassifier]  # By dialogue.


class ActClassifier(Struct):
    labels: list[ActLabel]
    space: TfIdf
    model: Logistic
    inputs: FeatureSet = "all"

    @classmethod
    def fit(cls, samples: Sequence[Sample], inputs: FeatureSet, strength: float, folds: int = 2) -> CrossFit:
        rows = [_FEATURES[inputs](sample.example) for sample in samples]
        labels, space = common_labels(samples), TfIdf.fit(rows)
        matrix, truth = space.matrix(rows), [set(labels_of(sample)) for sample in samples]

        def fit_on(chosen: np.ndarray) -> ActClassifier:
            positives = [
                [i for i, row in enumerate(chosen.tolist()) if label in truth[row]] for label in labels
            ]
            return cls(labels, space, Logistic.fit(matrix[chosen], positives, strength), inputs)

        numbers: dict[str, int] = {}
        fold_of = np.array([numbers.setdefault(s.example.dialogue, len(numbers)) % folds for s in samples])
        classifiers = [fit_on(np.flatnonzero(fold_of != fold)) for fold in range(folds)]
        unseen = np.zeros((len(samples), len(labels)))
        for fold, classifier in enumerate(classifiers):
            unseen[fold_of == fold] = classifier.model.probabilities(matrix[np.flatnonzero(fold_of == fold)])
        held_out = {dialogue: classifiers[number % folds] for dialogue, number in numbers.items()}
        return CrossFit(fit_on(np.arange(len(samples))), to_probs(labels, unseen), held_out)

    def predict(self, examples: Sequence[Example]) -> list[LabelProbs]:
        matrix = self.space.matrix(list(map(_FEATURES[self.inputs], examples)))
        return to_probs(self.labels, self.model.probabilities(matrix))
