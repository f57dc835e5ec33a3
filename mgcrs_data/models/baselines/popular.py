"""`popular`: the items that training recommended most, overall or around the dialogue's topics."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log, log1p
from pathlib import Path

from msgspec import Struct

from mgcrs_data.models.base import Model, Settings, Training
from mgcrs_data.models.situation import recent_topics
from mgcrs_data.models.state import read_state, write_state
from mgcrs_data.tasks import Example, Output

RANKED = 50
_FADING, _CONSIDERED = 0.6, 300


class PopularSettings(Settings, frozen=True):
    topics: bool = False


class _Counts(Struct):
    """How often each item was recommended, commonest first."""

    overall: dict[str, float]
    by_clue: dict[str, dict[str, float]]


class Popular(Model):
    tasks = ("item",)
    settings_type = PopularSettings
    settings: PopularSettings
    counts: _Counts

    def fit(self, training: Training) -> None:
        known = {item.id for item in self.context.catalogue}
        overall: defaultdict[str, float] = defaultdict(float)
        by_clue: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
        for material in training.best_at_hand:
            for sample in material.samples("item"):
                for item in (item.id for item in sample.answer.items if item.id in known):
                    overall[item] += 1
                    for clue, weight in self._clues(sample.example).items():
                        by_clue[clue][item] += weight
        self.counts = _Counts(
            _top(overall), {clue: _top(items, _CONSIDERED) for clue, items in by_clue.items()}
        )

    def _clues(self, example: Example) -> dict[str, float]:
        """The goal and the topics so far; the older a topic, the less it weighs."""
        if not self.settings.topics:
            return {}
        topics = dict.fromkeys([*example.topics, *recent_topics(example)])
        return {f"goal {example.goals}": 1.0} | {
            f"topic {topic}": _FADING**age for age, topic in enumerate(topics)
        }

    def predict(self, examples: Sequence[Example]) -> list[Output]:
        fallback = list(dict.fromkeys([*self.counts.overall, *(item.id for item in self.context.catalogue)]))
        return [self._ranking(example, fallback) for example in examples]

    def _ranking(self, example: Example, fallback: list[str]) -> tuple[str, ...]:
        scores: defaultdict[str, float] = defaultdict(float)
        for clue, weight in self._clues(example).items():
            if items := self.counts.by_clue.get(clue):
                telling = log(1 + len(self.counts.overall) / len(items))
                for item, count in items.items():
                    scores[item] += weight * telling * log1p(count)
        offered = {item.id for turn in example.history for item in turn.items}
        most = RANKED + len(offered)
        ranked = dict.fromkeys([*_top(scores, most), *fallback[:most]])
        return tuple(sorted(ranked, key=offered.__contains__)[:RANKED])

    def save(self, folder: Path) -> None:
        write_state(folder / "counts.msgpack", self.counts)

    def restore(self, folder: Path) -> None:
        self.counts = read_state(folder / "counts.msgpack", _Counts)


def _top(scores: dict[str, float], most: int | None = None) -> dict[str, float]:
    return dict(Counter(scores).most_common(most))
