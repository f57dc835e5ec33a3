"""Answering a question of `kg qa`. It is for pre-training only, and only KB-QA pairs pose it."""

from mgcrs_data.tasks.outputs import REPLY
from mgcrs_data.tasks.task import Task

KBQA = Task("kbqa", "bot", REPLY, is_scored=False)
