"""The tasks by name."""

from typing import TYPE_CHECKING, Literal

from mgcrs_data.tasks.definitions import conversation, dap, goal, item, kbqa, nlg, nlu, response, topic
from mgcrs_data.tasks.task import Task

_RECORDS = (
    nlu.NLU,
    dap.DAP,
    nlg.NLG,
    goal.GOAL,
    topic.TOPIC,
    item.ITEM,
    response.RESPONSE,
    conversation.CONVERSATION,
    kbqa.KBQA,
)
_BY_NAME = {task.name: task for task in _RECORDS}

SCORED_TASKS = tuple(task.name for task in _RECORDS if task.is_scored)
# Those that the turns of a corpus pose, and that a model answers.
TASKS = tuple(name for name in SCORED_TASKS if not _BY_NAME[name].is_interactive)
DEFAULT_TASKS = ("nlu", "dap", "nlg")

# Stored files and their schemas accept only the names of scored tasks.
if TYPE_CHECKING:
    TaskName = str
else:
    TaskName = Literal[SCORED_TASKS]


def get_task(name: str) -> Task:
    return _BY_NAME[name]
