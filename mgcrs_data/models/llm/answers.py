"""An output as a language model writes it, and back. What cannot be read is None, and counts as wrong."""

import json
import re

import msgspec

from mgcrs_data.corpus import Act
from mgcrs_data.corpus.model import DialogueType
from mgcrs_data.tasks import Output, TopicChoice, get_task
from mgcrs_data.tasks.outputs import ACT, GOALS, TOPICS

_THOUGHT = re.compile(r"\A.*</think>", re.DOTALL)
_SPEAKER = re.compile(r"\A\s*bot\s*[:：]", re.IGNORECASE)


class _Act(msgspec.Struct):
    type: DialogueType
    goal: str | None = None
    topic: str | None = None
    attributes: tuple[str, ...] | None = None


def written(output: Output) -> str:
    if isinstance(output, str):
        return " ".join(output.split())
    if isinstance(output, Act):
        return as_json(_Act(output.type, output.goal, output.topic, output.attributes))
    return as_json(output.chosen if isinstance(output, TopicChoice) else output)


def as_json(value: object) -> str:
    return json.dumps(msgspec.to_builtins(value), ensure_ascii=False)


def parsed(task: str, text: str) -> Output:
    """Words or a code fence around the JSON do no harm."""
    text, output = _THOUGHT.sub("", text), get_task(task).output
    try:
        if output is ACT:
            act = msgspec.convert(_first_json(text, "{"), _Act)
            return Act(
                act.type, act.topic or None, _distinct(act.attributes or ()), act.goal or None, "model"
            )
        if output in (GOALS, TOPICS):
            values = _distinct(msgspec.convert(_first_json(text, "["), tuple[str, ...]))
            return values if output is GOALS else TopicChoice(values, values)
    except ValueError, RecursionError:
        return None
    return _SPEAKER.sub("", text).strip() or None


def _first_json(text: str, opening: str) -> object:
    value, _ = json.JSONDecoder().raw_decode(text, text.index(opening))
    as_json(value).encode()  # JSON can spell half of a surrogate pair, which no file can hold.
    return value


def _distinct(values: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, values)))
