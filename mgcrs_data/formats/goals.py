"""The dialogue type of a goal, in whichever corpus has it."""

from mgcrs_data.corpus.model import TYPES, DialogueType
from mgcrs_data.formats.durecdial.labels import find_goal
from mgcrs_data.formats.labels import LABELS

# A corpus without goals has its types in their place.
_TYPES: dict[str, DialogueType] = {type_: type_ for type_ in TYPES} | LABELS["tgredial"]["types"]


def goal_type(goal: str) -> DialogueType | None:
    return _TYPES.get(goal) or (known.type if (known := find_goal(goal)) else None)
