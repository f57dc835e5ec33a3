"""How often training recommended each item, overall and around each goal and topic."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from math import log, log1p

from msgspec import Struct

from mgcrs_data.corpus import Item
from mgcrs_data.models.history import recent_topics
from mgcrs_data.tasks import Example, Sample

RANKED = 50
_FADING, _PER_CLUE = 0.6, 300


class Popularity(Struct):
    """Counts by item id, commonest first."""

    overall: dict[str, float]
    by_clue: dict[str, dict[str, float]]

    @classmethod
    def fit(cls, samples: Iterable[Sample], catalogue: Iterable[Item]) -> Popularity:
        known = {item.id for item in catalogue}
        overall: defaultdict[str, float] = defaultdict(float)
        by_clue: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
        for sample in samples:
            for item in (item.id for item in sample.answer.items if item.id in known):
                overall[item] += 1
                for clue, weight in _clues(sample.example).items():
                    by_clue[clue][item] += weight
        return cls(best(overall), {clue: best(items, _PER_CLUE) for clue, items in by_clue.items()})

    def around(self, example: Example) -> dict[str, float]:
        """A score for each item that training recommended under the example's goal or after its topics."""
        scores: defaultdict[str, float] = defaultdict(float)
        for clue, weight in _clues(example).items():
            if items := self.by_clue.get(clue):
                telling = log(1 + len(self.overall) / len(items))
                for item, count in items.items():
                    scores[item] += weight * telling * log1p(count)
        return scores


def fading_topics(example: Example) -> dict[str, float]:
    """The turn's given topics and the earlier ones. The older a topic, the less it weighs."""
    topics = dict.fromkeys([*example.topics, *recent_topics(example)])
    return {topic: _FADING**age for age, topic in enumerate(topics)}


def best(scores: dict[str, float], most: int | None = None) -> dict[str, float]:
    return dict(Counter(scores).most_common(most))


def ranking(example: Example, first: Iterable[str], fallback: list[str]) -> tuple[str, ...]:
    """`first`, filled up from `fallback`, with what the dialogue has already offered at the end."""
    offered = {item.id for turn in example.history for item in turn.items}
    ranked = dict.fromkeys([*first, *fallback[: RANKED + len(offered)]])
    return tuple(sorted(ranked, key=offered.__contains__)[:RANKED])


def _clues(example: Example) -> dict[str, float]:
    topics = {f"topic {topic}": weight for topic, weight in fading_topics(example).items()}
    return {f"goal {example.goals}": 1.0} | topics
