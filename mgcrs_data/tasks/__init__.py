"""From a corpus to examples: what each task predicts, and what it may see."""

from mgcrs_data.tasks.example import (
    OUTPUT_TYPES,
    TASKS,
    Example,
    Output,
    Sample,
    ScoredTask,
    Task,
    TopicChoice,
    goals_of,
    topics_of,
)
from mgcrs_data.tasks.material import Material
from mgcrs_data.tasks.views import example_at, needs, samples

__all__ = [
    "OUTPUT_TYPES",
    "TASKS",
    "Example",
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
]
