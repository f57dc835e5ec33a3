"""Cues: the closed-set labels of a turn, which a classifier can read off the dialogue so far."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import log
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct

from mgcrs_data.corpus import Act
from mgcrs_data.models.situation import covered_attributes, goal_runs, latest_text, previous_topic
from mgcrs_data.models.sparse import Features, Logistic, Space, words
from mgcrs_data.tasks import Example, Sample, topics_of

# A turn has one `plan` (the type and goal of each act, in order), one `move` (its topic is `none`, the
# `same` or `new`), any number of `attribute`s, and an `offer` if it recommends an item.
Kind = Literal["plan", "move", "attribute", "offer"]
Cue = tuple[Kind, tuple[str, ...]]
Beliefs = dict[Cue, float]
EXCLUSIVE: tuple[Kind, ...] = ("plan", "move")
_MOST_PER_KIND = 64
_WEIGHTS_BY_AGE = (4.0, 3.0, 1.5, 1.0)


def move(topic: str | None, previous: str | None) -> str:
    return "none" if not topic else "same" if topic == previous else "new"


def cues_of(sample: Sample) -> list[Cue]:
    cues = act_cues(sample.answer.acts, sample.example)
    return [*cues, ("offer", ())] if sample.answer.items else cues


def act_cues(acts: tuple[Act, ...], example: Example) -> list[Cue]:
    """The plan, the move, then the attributes."""
    steps = dict.fromkeys((act.type, act.goal or "") for act in acts)
    topic = next(iter(topics_of(acts)), None)
    cues: list[Cue] = [
        ("plan", tuple(label for step in steps for label in step)),
        ("move", (move(topic, previous_topic(example)),)),
    ]
    return cues + [("attribute", (name,)) for name in dict.fromkeys(acts[0].attributes)]


def common_cues(samples: Iterable[Sample]) -> list[Cue]:
    """The commonest cues of each kind."""
    taken: Counter[Kind] = Counter()
    kept = []
    for cue, _ in Counter(cue for sample in samples for cue in cues_of(sample)).most_common():
        taken[cue[0]] += 1
        if taken[cue[0]] <= _MOST_PER_KIND:
            kept.append(cue)
    return kept


def standing(example: Example) -> list[str]:
    """The course of the goals so far, and what has been asked and covered."""
    runs = goal_runs(example)
    goal, length = runs[0]
    course = ">".join(name for name, _ in runs[:3])
    asked = [name for act in example.previous_acts for name in act.attributes]
    offers = sum(len(turn.items) for turn in example.history[-length:])
    since_offer = next((age for age, turn in enumerate(reversed(example.history)) if turn.items), None)
    topic = previous_topic(example)
    covered = covered_attributes(example, topic)
    return [
        f"turn {min(example.turn, 20)}",
        f"goal {goal}",
        f"goal {goal} for {min(length, 8)}",
        f"goal {goal} offers {offers} since {since_offer}",
        f"goal {goal} asked {sorted(asked)}",
        f"course {course}",
        f"course {course} for {min(length, 8)}",
        *(f"had {name}" for name, _ in runs[1:]),
        *(f"asked {name}" for name in asked),
        *(f"covered {name}" for name in sorted(covered)),
    ]


def features(example: Example) -> Features:
    """The last two utterances, where the dialogue stands, and what is known of the user."""
    goal = goal_runs(example)[0][0]
    before = example.history[-1 if example.utterance is not None else -2 :][:1]
    keys = dict.fromkeys(entry.key for entry in example.profile)
    return {
        **dict.fromkeys(standing(example), 1.0),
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


Inputs = Literal["all", "text", "text and goal"]
_FEATURES = {"all": features, "text": text_features, "text and goal": text_and_goal_features}


class CrossFit(NamedTuple):
    """A reader, and what readers make of the samples whose dialogue they have not seen."""

    reader: CueReader
    beliefs: list[Beliefs]
    held_out: dict[str, CueReader]  # By dialogue.


class CueReader(Struct):
    """TF-IDF and logistic regression from an example to the probability of each cue."""

    cues: list[Cue]
    space: Space
    model: Logistic
    inputs: Inputs = "all"

    @classmethod
    def fit(cls, samples: Sequence[Sample], inputs: Inputs, folds: int = 2) -> CrossFit:
        rows = [_FEATURES[inputs](sample.example) for sample in samples]
        cues, space = common_cues(samples), Space.fit(rows)
        matrix, truth = space.matrix(rows), [set(cues_of(sample)) for sample in samples]

        def fit_on(chosen: np.ndarray) -> CueReader:
            positives = [[i for i, row in enumerate(chosen.tolist()) if cue in truth[row]] for cue in cues]
            return cls(cues, space, Logistic.fit(matrix[chosen], positives, 10.0), inputs)

        numbers: dict[str, int] = {}
        fold_of = np.array([numbers.setdefault(s.example.dialogue, len(numbers)) % folds for s in samples])
        readers = [fit_on(np.flatnonzero(fold_of != fold)) for fold in range(folds)]
        unseen = np.zeros((len(samples), len(cues)))
        for fold, reader in enumerate(readers):
            unseen[fold_of == fold] = reader.model.probabilities(matrix[np.flatnonzero(fold_of == fold)])
        held_out = {dialogue: readers[number % folds] for dialogue, number in numbers.items()}
        return CrossFit(fit_on(np.arange(len(samples))), to_beliefs(cues, unseen), held_out)

    def read(self, examples: Sequence[Example]) -> list[Beliefs]:
        matrix = self.space.matrix(list(map(_FEATURES[self.inputs], examples)))
        return to_beliefs(self.cues, self.model.probabilities(matrix))


def to_beliefs(cues: Sequence[Cue], probabilities: np.ndarray) -> list[Beliefs]:
    """A matrix with a column per cue, with the cues that exclude each other scaled to add up to 1."""
    for kind in EXCLUSIVE:
        columns = [index for index, cue in enumerate(cues) if cue[0] == kind]
        probabilities[:, columns] /= probabilities[:, columns].sum(axis=1, keepdims=True) + 1e-12
    return [dict(zip(cues, row, strict=True)) for row in probabilities.tolist()]


def log_odds(probability: float) -> float:
    return log((probability + 1e-3) / (1 - probability + 1e-3))
