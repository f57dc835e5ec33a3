"""`popular`: the items that training recommended most, overall or around the dialogue's topics."""

from collections.abc import Sequence
from pathlib import Path

from mgcrs_data.models.base import CPU, Hardware, Model, Settings, Training
from mgcrs_data.models.ranking.popularity import RANKED, Popularity, best, ranking
from mgcrs_data.models.state import read_state, write_state
from mgcrs_data.tasks import Example, Output


class PopularSettings(Settings, frozen=True):
    topics: bool = False


class Popular(Model):
    tasks = ("item",)
    settings_type = PopularSettings
    settings: PopularSettings
    popularity: Popularity

    def fit(self, training: Training) -> None:
        groups = (group for material in training.best_at_hand for group in material.by_dialogue("item"))
        self.popularity = Popularity.fit(
            (sample for group in groups for sample in group), self.context.catalogue
        )

    def predict(self, examples: Sequence[Example]) -> list[Output]:
        fallback = list(
            dict.fromkeys([*self.popularity.overall, *(item.id for item in self.context.catalogue)])
        )
        return [
            ranking(
                example,
                best(self.popularity.around(example), 2 * RANKED) if self.settings.topics else (),
                fallback,
            )
            for example in examples
        ]

    def hardware(self) -> Hardware:
        return CPU

    def save(self, folder: Path) -> None:
        write_state(folder / "popularity.msgpack", self.popularity)

    def restore(self, folder: Path) -> None:
        self.popularity = read_state(folder / "popularity.msgpack", Popularity)
