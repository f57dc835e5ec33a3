"""Dialogue act prediction: the act of the bot's next turn."""

from mgcrs_data.tasks.outputs import ACT
from mgcrs_data.tasks.task import Task

DAP = Task("dap", "bot", ACT)
