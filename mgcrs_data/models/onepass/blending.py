"""How much the network's word counts beside that of the simpler learners."""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

from mgcrs_data.corpus.model import Speaker
from mgcrs_data.models.planning.cues import EXCLUSIVE, Beliefs, act_cues
from mgcrs_data.models.planning.planner import Planner, speaker_of
from mgcrs_data.tasks import Example

# The network's odds against the rest, chosen on held-out dialogues with this many in training.
_DIALOGUES = 100
_PLAN_ODDS: dict[Speaker, float] = {"user": 1.0, "bot": 0.18}
_ATTRIBUTE_ODDS, _REPLY_ODDS = 0.001, 0.1
# Training says little about what follows a goal that it never met, and most goals last several turns.
_STAYING = 0.55


class Blend(NamedTuple):
    weight: float

    @classmethod
    def after(cls, dialogues: int, weight: float) -> Blend:
        """A network gains more from further dialogues than the others do."""
        return cls(weight * sqrt(max(dialogues / _DIALOGUES, 1)))

    def _share(self, odds: float) -> float:
        return odds * self.weight / (1 + odds * self.weight)

    @property
    def reply_share(self) -> float:
        return self._share(_REPLY_ODDS)

    def beliefs(self, example: Example, network: Beliefs, others: Sequence[Beliefs]) -> Beliefs:
        """Over the cues of the first of the others, which are those of the corpus that was tuned on."""
        plan, attribute = self._share(_PLAN_ODDS[speaker_of(example)]), self._share(_ATTRIBUTE_ODDS)
        blended = {}
        for cue in others[0]:
            share = plan if cue[0] in EXCLUSIVE else attribute
            rest = sum(other.get(cue, 0) for other in others) / len(others)
            blended[cue] = share * network.get(cue, 0) + (1 - share) * rest
        return blended


def with_staying(beliefs: Beliefs, example: Example, planner: Planner) -> Beliefs:
    """Expect the previous act to go on, if training met its plan in neither speaker's turns."""
    staying = act_cues(example.previous_acts, example) if example.previous_acts else []
    if not staying or any(staying[0] in side.reader.cues for side in planner.sides.values()):
        return beliefs
    beliefs = {cue: (1 - _STAYING) * belief for cue, belief in beliefs.items()}
    return beliefs | {cue: beliefs.get(cue, 0) + _STAYING for cue in staying}
