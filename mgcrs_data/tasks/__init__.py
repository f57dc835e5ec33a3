"""From a corpus to examples: what each task predicts, and what it may see."""

from mgcrs_data.tasks.example import (
    HISTORIES,
    OUTPUT_TYPES,
    REPLY_TASKS,
    TASKS,
    Example,
    History,
    Output,
    Sample,
    ScoredTask,
    Task,
    TopicChoice,
    goals_of,
    topics_of,
)
from mgcrs_data.tasks.material import Material
from mgcrs_data.tasks.views import example_at, needs, samples, with_history

__all__ = [
    "HISTORIES",
    "OUTPUT_TYPES",
    "REPLY_TASKS",
    "TASKS",
    "Example",
    "History",
    "Material",
    "Output",
    "Sample",
    "ScoredTask",
    "Task",
    "TopicChoice",
    "example_at",
    "goals_of",
    "needs",
    "samples",
    "topics_of",
    "with_history",
]
