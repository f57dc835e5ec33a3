"""Holding a conversation with a simulated user. `dialogue.simulation` has the user and the judge."""

from mgcrs_data.tasks.outputs import EXCHANGE
from mgcrs_data.tasks.task import Task

CONVERSATION = Task("conversation", "bot", EXCHANGE, replies_by="response")
