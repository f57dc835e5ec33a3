"""From a corpus to examples: what each task predicts, and what it may see."""

from mgcrs_data.tasks import outputs
from mgcrs_data.tasks.example import HISTORIES, Example, History, goals_of, topics_of
from mgcrs_data.tasks.material import Material
from mgcrs_data.tasks.outputs import Output, TopicChoice
from mgcrs_data.tasks.registry import DEFAULT_TASKS, SCORED_TASKS, TASKS, TaskName, get_task
from mgcrs_data.tasks.task import Task
from mgcrs_data.tasks.views import Sample, example_at, samples, with_history

__all__ = [
    "DEFAULT_TASKS",
    "HISTORIES",
    "SCORED_TASKS",
    "TASKS",
    "Example",
    "History",
    "Material",
    "Output",
    "Sample",
    "Task",
    "TaskName",
    "TopicChoice",
    "example_at",
    "get_task",
    "goals_of",
    "outputs",
    "samples",
    "topics_of",
    "with_history",
]
