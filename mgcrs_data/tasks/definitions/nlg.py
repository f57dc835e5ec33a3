"""Natural language generation: the bot's utterance, from its gold acts, items and triples."""

from operator import attrgetter

from mgcrs_data.tasks.outputs import REPLY
from mgcrs_data.tasks.task import Task

NLG = Task("nlg", "bot", REPLY, {name: attrgetter(name) for name in ("acts", "items", "knowledge")})
