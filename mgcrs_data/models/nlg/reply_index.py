"""The training replies nearest to an act, with their entities and facts replaced."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from scipy.sparse import csr_matrix

from mgcrs_data.corpus import Triple, Turn
from mgcrs_data.graph.names import words as stop_words
from mgcrs_data.metrics.tokens import tokenize
from mgcrs_data.models.base import Context, Training
from mgcrs_data.models.history import goal_name, goal_runs, latest_text, move, previous_topic
from mgcrs_data.models.slots import Span, relation_kind, shortened, slots_of, spoken, template
from mgcrs_data.models.sparse import Features, TfIdf, largest, unit_rows, words
from mgcrs_data.tasks import Example, Sample, topics_of

_CHUNK, _SHARED_WORDS, _SAID = 256, 3, 60


class Match(NamedTuple):
    """A training reply, by its place among the samples, made to fit another turn."""

    number: int
    closeness: float
    text: str
    sound: bool


class _Stored(Struct, array_like=True):
    dialogue: str
    type: str
    features: Features
    parts: list[Span]
    sound: bool
    paraphrased: tuple[str, ...] = ()  # Values of its facts that stay in its text, in other words.


class ReplyIndex(Struct, dict=True):
    """Every training reply as a template, with the features of its act and context."""

    replies: list[_Stored]

    @classmethod
    def fit(cls, samples: Iterable[Sample]) -> ReplyIndex:
        replies = []
        for sample in samples:
            example = sample.example
            parts = template(sample.answer.text, slots_of(example), loosely=True)
            rest = " ".join(part.text for part in parts if not part.slot)
            sound = not any(name in rest for name in entities_of(sample.labelled))
            used = [part.slot for part in parts if part.slot]
            left = tuple(fact.object for fact in example.knowledge if _is_left_in(parts, fact))
            replies.append(
                _Stored(example.dialogue, _type(example), _features(example, used), parts, sound, left)
            )
        return cls(replies)

    @cached_property
    def _index(self) -> tuple[TfIdf, dict[str, tuple[np.ndarray, csr_matrix]]]:
        """The replies of each dialogue type as unit vectors; under "", all of them."""
        rows = [reply.features for reply in self.replies]
        space = TfIdf.fit(rows)
        space.idf = space.idf**0.5
        matrix = unit_rows(space.matrix(rows))
        types = np.array([reply.type for reply in self.replies])
        members = {name: np.flatnonzero(types == name) for name in set(types.tolist())}
        members[""] = np.arange(len(types))
        return space, {name: (chosen, matrix[chosen].T.tocsr()) for name, chosen in members.items()}

    def search(
        self, examples: Sequence[Example], count: int, exclude_same_dialogue: bool = False
    ) -> list[list[Match]]:
        """For each `nlg` example, the `count` nearest replies, the nearest first."""
        found: list[list[Match]] = [[] for _ in examples]
        if not self.replies or not count:
            return found
        space, index = self._index
        by_type = defaultdict(list)
        for number, example in enumerate(examples):
            by_type[_type(example) if _type(example) in index else ""].append(number)
        for name, numbers in by_type.items():
            members, matrix = index[name]
            for start in range(0, len(numbers), _CHUNK):
                chunk = numbers[start : start + _CHUNK]
                slots = {number: slots_of(examples[number]) for number in chunk}
                asked = space.matrix([_features(examples[n], slots[n]) for n in chunk])
                for number, row in zip(chunk, (asked @ matrix).toarray(), strict=True):
                    if exclude_same_dialogue:
                        row[self._dialogues[members] == examples[number].dialogue] = -np.inf
                    top = [place for place in largest(row, count).tolist() if row[place] > -np.inf]
                    nearest = dict(zip(members[top].tolist(), row[top].tolist(), strict=True))
                    found[number] = self._matches(examples[number], slots[number], nearest)
        return found

    def _matches(self, example: Example, slots: dict[str, str], nearest: dict[int, float]) -> list[Match]:
        """If any has the example's goal, the others only vote."""
        goal, facts = f"goal {goal_name(example.acts)}", {fact.object for fact in example.knowledge}
        fitting = {number for number in nearest if goal in self.replies[number].features} or nearest.keys()
        filled = {number: _filled(self.replies[number], slots, facts) for number in nearest}
        return [Match(n, nearest[n], text, sound and n in fitting) for n, (text, sound) in filled.items()]

    @cached_property
    def _dialogues(self) -> np.ndarray:
        return np.array([reply.dialogue for reply in self.replies])


def reply_samples(training: Training, context: Context) -> list[Sample]:
    """The `nlg` samples in the model's own language, with their facts as they are said."""
    samples = training.drawn_samples(context.seed, "nlg")
    return [
        replace(one, example=spoken(one.example))
        for one in samples
        if one.example.language == context.language
    ]


def entities_of(example: Example) -> list[str]:
    """Names that belong to this dialogue and would be wrong in another."""
    turns: list[Turn | Example] = [*example.history, example]
    names = [triple.subject for turn in turns for triple in turn.knowledge]
    names += [item.title for turn in turns for item in turn.items]
    return [name for name in names if len(name) > 2]


def _is_left_in(parts: list[Span], fact: Triple) -> bool:
    """Whether a template still tells the fact: in other words, or as `today is his birthday` does."""
    rest = " ".join(part.text for part in parts if not part.slot)
    has_slot = any(p.slot and (p.text == fact.object or relation_kind(fact) in p.slot) for p in parts)
    return _paraphrases(rest, fact.object) or (not has_slot and _paraphrases(rest, fact.relation))


def _paraphrases(text: str, value: str) -> bool:
    """Whether they share a few content words, or half of the value's."""
    theirs = _content(value)
    return bool(theirs) and len(theirs & _content(text)) >= min(_SHARED_WORDS, len(theirs) / 2)


def _content(text: str) -> set[str]:
    """English words that are no function words, and pairs of Chinese characters."""
    tokens = tokenize(text)
    pairs = (one + other for one, other in pairwise(tokens) if not (one + other).isascii())
    return {
        *filter(str.isalnum, pairs),
        *(token for token in tokens if token.isascii() and len(token) > 3),
    } - stop_words().function_words


def _type(example: Example) -> str:
    return example.acts[0].type if example.acts else "unlabelled"


def _features(example: Example, slots: Iterable[str]) -> Features:
    """`slots` are those that a training reply fills, or those that a new turn has values for."""
    goal = goal_name(example.acts)
    attributes = sorted({name for act in example.acts for name in act.attributes})
    topics = topics_of(example.acts)
    past_goal, length = goal_runs(example)[0]
    kind = move(topics[0] if topics else None, previous_topic(example))
    return {
        f"goal {goal}": 2.0,
        f"goal {goal} about {attributes}": 1.5,
        f"goal {goal} after {past_goal}": 1.0,
        f"goal {goal} for {min(length, 6) if goal == past_goal else 0}": 1.0,
        f"topic {kind} offers {bool(example.items)}": 1.0,
        **dict.fromkeys((f"about {name}" for name in attributes), 1.0),
        **dict.fromkeys((f"fills {slot}" for slot in slots if slot.startswith(("object", "item"))), 1.3),
        **dict.fromkeys((f"on {topic}" for topic in topics), 0.3),
        **dict.fromkeys((f"says {triple.object}" for triple in example.knowledge), 0.7),
        **words(example.situation or "", "at ", 0.2 if example.history else 1.0),
        **words(example.history[-2].text if len(example.history) > 1 else "", "before ", 0.4),
        **words(latest_text(example), "last ", 1.8),
    }


def _filled(reply: _Stored, slots: dict[str, str], facts: set[str]) -> tuple[str, bool]:
    # An item is the topic of the turns that follow its offer, so either name serves for the other.
    values = {
        "item": slots.get("topic"),
        "topic": slots.get("item"),
        "dated item": slots.get("item"),
        **slots,
    }
    texts: list[str] = []
    sound = reply.sound and facts.issuperset(reply.paraphrased)
    for text, slot in reply.parts:
        value = values.get(slot) if slot else text
        sound = sound and value is not None
        if value and slot and slot.startswith("object"):
            value = shortened(value, max(len(text), _SAID))
        # O型 before 型血 gives O型血.
        if not slot and texts and not text[0].isascii() and texts[-1].endswith(text[0]):
            value = text = text[1:]
        texts.append(value or text)
    return "".join(texts), sound
