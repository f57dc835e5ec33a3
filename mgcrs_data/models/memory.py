"""The planner, the facts and the replies of a training set, and how they answer examples together."""

from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from mgcrs_data.models.base import Context, Training
from mgcrs_data.models.facts import Facts
from mgcrs_data.models.grounding import grounded
from mgcrs_data.models.planning.cues import Beliefs
from mgcrs_data.models.planning.planner import Plan, Planner, drawn_materials
from mgcrs_data.models.wording.neighbours import Neighbours
from mgcrs_data.tasks import Example, Output, Sample


def replies_of(training: Training, context: Context) -> list[Sample]:
    """The `nlg` samples that are remembered."""
    materials = drawn_materials(training, context.seed)
    return [sample for material in materials for sample in material.samples("nlg")]


class Memory(Struct):
    planner: Planner
    facts: Facts
    neighbours: Neighbours

    @classmethod
    def fit(cls, training: Training, replies: Sequence[Sample], context: Context) -> Memory:
        return cls(Planner.fit(training, context), Facts.fit(replies), Neighbours.fit(replies))

    def answer(
        self,
        examples: Sequence[Example],
        context: Context,
        word: Callable[[Sequence[Example]], list[str]],
        beliefs: Sequence[Beliefs] | None = None,
    ) -> list[Output]:
        """Plan each act that is not given, and have `word` turn each reply's `nlg` example into text."""
        unplanned = [index for index, example in enumerate(examples) if example.task != "nlg"]
        held = None if beliefs is None else [beliefs[index] for index in unplanned]
        plans = dict(
            zip(unplanned, self.planner.plan([examples[i] for i in unplanned], context, held), strict=True)
        )
        spoken = {
            index: self._grounded(example, plans[index], context) if index in plans else example
            for index, example in enumerate(examples)
            if example.task in ("nlg", "response")
        }
        replies = dict(zip(spoken, word(list(spoken.values())), strict=True))
        return [
            replies[i] if i in replies else plans[i].output(example) for i, example in enumerate(examples)
        ]

    def _grounded(self, example: Example, plan: Plan, context: Context) -> Example:
        return replace(grounded(example, plan.acts, self.facts, context), items=plan.items)
