"""The tasks by name."""

from typing import TYPE_CHECKING, Literal

from mgcrs_data.tasks.definitions import dap, goal, item, kbqa, nlg, nlu, response, topic
from mgcrs_data.tasks.task import Task

_RECORDS = (nlu.NLU, dap.DAP, nlg.NLG, goal.GOAL, topic.TOPIC, item.ITEM, response.RESPONSE, kbqa.KBQA)
_BY_NAME = {task.name: task for task in _RECORDS}

TASKS = tuple(task.name for task in _RECORDS if task.is_scored)
DEFAULT_TASKS = ("nlu", "dap", "nlg")

# Stored files and their schemas accept only the names of scored tasks.
if TYPE_CHECKING:
    TaskName = str
else:
    TaskName = Literal[TASKS]


def get_task(name: str) -> Task:
    return _BY_NAME[name]
