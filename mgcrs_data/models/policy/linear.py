"""The policy `linear`: the act classifier, averaged with extremely randomised trees if it has any."""

from collections.abc import Sequence

from mgcrs_data.models.base import Count, Size, Training
from mgcrs_data.models.nlu.act_predictor import ActPredictor, ActSettings
from mgcrs_data.models.parts import Plan, Policy
from mgcrs_data.models.policy.trees import ExtraTrees
from mgcrs_data.tasks import Example, get_task


class PolicySettings(ActSettings, frozen=True, kw_only=True):
    trees: Count = 0
    leaves: Size = 256


class LinearPolicy(Policy):
    settings_type, state_type = PolicySettings, tuple[ActPredictor, ExtraTrees | None]
    state: tuple[ActPredictor, ExtraTrees | None]

    def fit(self, training: Training) -> None:
        settings, seed, trees = self.settings, self.context.seed, None
        if settings.trees:
            trees = ExtraTrees.fit(training.drawn_samples(seed, "dap"), settings.trees, settings.leaves, seed)
        self.state = ActPredictor.fit(training, "bot", "all", settings, self.context), trees

    def plan(self, examples: Sequence[Example]) -> list[Plan]:
        predictor, trees = self.state
        turns = list(map(get_task("dap").pose, examples))
        distinct = list(dict.fromkeys(turns))  # The tasks of one turn share its probabilities.
        probs = predictor.classifier.predict(distinct)
        if trees:
            pairs = zip(probs, trees.predict(distinct), strict=True)
            probs = [
                {label: (p + other.get(label, 0)) / 2 for label, p in own.items()} for own, other in pairs
            ]
        by_turn = dict(zip(distinct, self.network.blend(distinct, probs), strict=True))
        return predictor.plans(examples, [by_turn[turn] for turn in turns], self.settings, self.context)
