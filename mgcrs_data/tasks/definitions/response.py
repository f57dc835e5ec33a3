"""Response generation: the bot's utterance, end to end."""

from mgcrs_data.tasks.outputs import REPLY
from mgcrs_data.tasks.task import Task

RESPONSE = Task("response", "bot", REPLY)
