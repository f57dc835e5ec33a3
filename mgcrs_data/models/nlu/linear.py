"""The NLU `linear`."""

from collections.abc import Sequence

from mgcrs_data.models.base import Training
from mgcrs_data.models.nlu.act_predictor import ActPredictor, ActSettings
from mgcrs_data.models.parts import NLU, Plan
from mgcrs_data.tasks import Example


class LinearNLU(NLU):
    settings_type, state_type = ActSettings, ActPredictor
    state: ActPredictor

    def fit(self, training: Training) -> None:
        is_gold = self.context.history == "gold"
        self.state = ActPredictor.fit(
            training, "user", "all" if is_gold else "text and goal", self.settings, self.context
        )

    def understand(self, examples: Sequence[Example]) -> list[Plan]:
        probs = self.network.blend(examples, self.state.classifier.predict(examples))
        return self.state.plans(examples, probs, self.settings, self.context)
