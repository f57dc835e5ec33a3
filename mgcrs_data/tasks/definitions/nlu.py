"""Natural language understanding: the act of a user's utterance."""

from mgcrs_data.tasks.outputs import ACT
from mgcrs_data.tasks.task import Task

NLU = Task("nlu", "user", ACT, {"utterance": lambda turn: turn.text})
