"""Planning with any model, by asking it one task after another and giving each the answers so far."""

from collections.abc import Collection, Iterable, Sequence

from msgspec.structs import replace

from mgcrs_data.corpus import Act
from mgcrs_data.corpus.model import DialogueType
from mgcrs_data.formats.goals import goal_type
from mgcrs_data.models.base import Model, by_key
from mgcrs_data.tasks import Example, Output, get_task


def predict_upstream(model: Model, examples: Sequence[Example], tasks: Iterable[str]) -> list[Example]:
    """The examples, with the model's own answers to these tasks in place of the gold ones."""
    for task in map(get_task, tasks):
        outputs = model.predict(list(map(task.pose, examples)))
        examples = [replace(e, **task.output.as_given(o)) for e, o in zip(examples, outputs, strict=True)]
    return list(examples)


def predict_pipeline(model: Model, examples: Sequence[Example]) -> list[Output]:
    """As `model.predict`, but a task with others upstream of it sees nothing of its own turn."""
    return model.predict(
        by_key(
            examples, lambda e: get_task(e.task).upstream, lambda up, own: predict_upstream(model, own, up)
        )
    )


def acts_from_goals(
    model: Model, examples: Sequence[Example], learned: Collection[str], unknown: DialogueType | None = None
) -> list[Act | None]:
    """For a model that plans goals and topics. A goal that no corpus has gets the type `unknown`."""
    acts: list[Act | None] = []
    for planned in predict_upstream(model, examples, [task for task in ("goal", "topic") if task in learned]):
        goal, topic = (next(iter(values), None) for values in (planned.goals, planned.topics))
        type_ = (goal_type(goal) or unknown) if goal else None
        acts.append(type_ and Act(type_, topic, (), None if goal == type_ else goal, "model"))
    return acts
