"""The generator `retrieval`: minimum Bayes risk selection among the nearest training replies."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta

from mgcrs_data.models.base import Training, Weight
from mgcrs_data.models.nlg.fact_check import FactCheck, FactCheckSettings
from mgcrs_data.models.nlg.mbr import Reply, mbr_select
from mgcrs_data.models.nlg.reply_index import Match, ReplyIndex, reply_samples
from mgcrs_data.models.parts import Generator
from mgcrs_data.models.slots import spoken
from mgcrs_data.tasks import Example


class RetrievalSettings(FactCheckSettings, frozen=True, kw_only=True):
    neighbours: Annotated[int, Meta(ge=1, le=1000)] = 20
    sharpness: Weight = 2.5  # How fast a vote loses weight with distance.


class Retrieval(Generator):
    settings_type, state_type = RetrievalSettings, tuple[ReplyIndex, FactCheck]
    state: tuple[ReplyIndex, FactCheck]

    def fit(self, training: Training) -> None:
        samples = reply_samples(training, self.context)
        self.state = ReplyIndex.fit(samples), FactCheck.fit(samples, self.settings.stated_share)

    def generate(self, examples: Sequence[Example]) -> list[str]:
        examples = list(map(spoken, examples))
        return list(
            map(self._select, examples, self.state[0].search(examples, self.settings.neighbours), strict=True)
        )

    def _select(self, example: Example, matches: list[Match]) -> str:
        faithful = self.state[1].judge(example, self.context.entities)
        weights = np.exp([(m.closeness - matches[0].closeness) * self.settings.sharpness for m in matches])
        shares = zip(matches, (weights / weights.sum()).tolist(), strict=True)
        return mbr_select(
            [Reply(match.text, share, match.sound and faithful(match.text)) for match, share in shares]
        )
