"""The generator `retrieval`: minimum Bayes risk selection among the nearest training replies."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta

from mgcrs_data.models.base import Settings, Training, Weight
from mgcrs_data.models.nlg.mbr import Reply, mbr_select
from mgcrs_data.models.nlg.reply_index import Match, ReplyIndex
from mgcrs_data.models.parts import Generator
from mgcrs_data.tasks import Example


class RetrievalSettings(Settings, frozen=True, kw_only=True):
    neighbours: Annotated[int, Meta(ge=1, le=1000)] = 20
    sharpness: Weight = 2.5  # How fast a vote loses weight with distance.


class Retrieval(Generator):
    settings_type, state_type = RetrievalSettings, ReplyIndex
    state: ReplyIndex

    def fit(self, training: Training) -> None:
        self.state = ReplyIndex.fit(training.drawn_samples(self.context.seed, "nlg"))

    def generate(self, examples: Sequence[Example]) -> list[str]:
        return list(map(self._select, self.state.search(examples, self.settings.neighbours)))

    def _select(self, matches: list[Match]) -> str:
        weights = np.exp([(m.closeness - matches[0].closeness) * self.settings.sharpness for m in matches])
        shares = (weights / weights.sum()).tolist()
        return mbr_select([Reply(m.text, share, m.sound) for m, share in zip(matches, shares, strict=True)])
