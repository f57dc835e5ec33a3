"""Topic prediction: the topics of the bot's next turn, given its goals."""

from mgcrs_data.tasks.outputs import GOALS, TOPICS
from mgcrs_data.tasks.task import Task

TOPIC = Task("topic", "bot", TOPICS, {"goals": GOALS.gold}, upstream=("goal",))
