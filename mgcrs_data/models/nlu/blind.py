"""The tracker `blind`, which hides every utterance's text, so that a score owes nothing to language."""

from collections.abc import Sequence

from msgspec.structs import replace

from mgcrs_data.models.base import Training
from mgcrs_data.models.parts import Tracker
from mgcrs_data.tasks import Example, Sample


class BlindTracker(Tracker):
    """It leaves the turn's number, the situation, the profile and, under gold history, the earlier labels."""

    def track_training(self, training: Training) -> Training:
        def edit(group: list[Sample]) -> list[Sample]:
            return [Sample(_blank(sample.example), replace(sample.answer, text="")) for sample in group]

        return training.mapped(lambda material: material.edited(edit))

    def track(self, examples: Sequence[Example]) -> list[Example]:
        return list(map(_blank, examples))


def _blank(example: Example) -> Example:
    history = tuple(replace(turn, text="") for turn in example.history)
    return replace(example, history=history, utterance=example.utterance and "")
