"""Which tasks a run does."""

from collections.abc import Sequence
from operator import attrgetter

from mgcrs_data.corpus import Dialogue
from mgcrs_data.errors import DataError, UsageError
from mgcrs_data.models import Recipe
from mgcrs_data.tasks import DEFAULT_TASKS, SCORED_TASKS, TaskName, get_task, samples

# Names, `a,b` or `all`. None is the default.
TaskRequest = str | Sequence[str] | None


def named_tasks(request: TaskRequest) -> tuple[TaskName, ...] | None:
    """The tasks of a request that names them; None for the default and for `all`."""
    if request is None:
        return None
    words = request.replace("，", ",").split(",") if isinstance(request, str) else request
    names = [word.strip().lower() for word in words if word.strip()]
    if names == ["all"]:
        return None
    if unknown := [name for name in names if name not in SCORED_TASKS] or ([] if names else [""]):
        why = "is for training only: give its pairs to --pretrain" if unknown[0] == "kbqa" else "is no task"
        raise UsageError(f"{unknown[0]!r} {why}. The tasks are {', '.join(SCORED_TASKS)}, or all")
    return tuple(task for task in SCORED_TASKS if task in names)


def possible_tasks(recipe: Recipe, pipeline: bool) -> tuple[TaskName, ...]:
    """Those that `all` stands for. An interactive task is among them if the model has replies of its own."""
    own = set(recipe.cls.tasks)
    own.update(task for task in SCORED_TASKS if get_task(task).replies_by in own)
    return tuple(task for task in SCORED_TASKS if own.issuperset(with_upstream([task], pipeline)))


def model_tasks(request: TaskRequest, recipe: Recipe, pipeline: bool) -> tuple[TaskName, ...]:
    """The tasks of a request that a model can do. One that is asked for by name is never dropped."""
    own, able, named = recipe.cls.tasks, possible_tasks(recipe, pipeline), named_tasks(request)
    needed = with_upstream(named or (() if able else own), pipeline)
    if lacking := [task for task in needed if task not in own and not get_task(task).is_interactive]:
        why = "" if named and lacking[0] in named else ", which --pipeline needs"
        raise UsageError(f"{recipe.name} cannot do {', '.join(lacking)}{why}; it does {', '.join(own)}")
    if request is None:
        return tuple(task for task in DEFAULT_TASKS if task in able) or able
    return named or able


def corpus_tasks(
    tasks: Sequence[TaskName], test: Sequence[Dialogue], name: str, required: bool
) -> tuple[TaskName, ...]:
    """Those of the tasks that the test dialogues have examples of, or that need none."""
    posed = tuple(t for t in tasks if get_task(t).is_interactive or any(samples([d], [t]) for d in test))
    if not posed or (required and len(posed) < len(tasks)):
        lacks = "; ".join(f"{task} needs {get_task(task).needs}" for task in tasks if task not in posed)
        raise DataError(f"{name} lacks the labels for a task: {lacks}, and it has none")
    return posed


def with_upstream(tasks: Sequence[TaskName], pipeline: bool) -> tuple[TaskName, ...]:
    """These tasks, and under `--pipeline` those whose outputs they are given."""
    earlier = [before for task in tasks for before in get_task(task).upstream] if pipeline else []
    return tuple(task for task in SCORED_TASKS if task in tasks or task in earlier)


def tasks_to_learn(tasks: Sequence[TaskName], recipe: Recipe, pipeline: bool) -> tuple[TaskName, ...]:
    """For an interactive task, the one that it replies by, or all that the model has if it lacks that."""
    own, wanted = recipe.cls.tasks, set(with_upstream(tasks, pipeline))
    for task in filter(attrgetter("is_interactive"), map(get_task, tasks)):
        wanted.update([task.replies_by] if task.replies_by in own else own)
    return tuple(task for task in SCORED_TASKS if task in wanted and task in own)
