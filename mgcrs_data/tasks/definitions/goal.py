"""Goal planning: the goals of the bot's next turn."""

from mgcrs_data.tasks.outputs import GOALS
from mgcrs_data.tasks.task import Task

GOAL = Task("goal", "bot", GOALS)
