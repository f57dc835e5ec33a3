"""A trained model's suggestions for the acts of every turn."""

from collections.abc import Callable, Sequence
from itertools import repeat
from typing import NamedTuple

from msgspec.structs import replace

from mgcrs_data.corpus import Act, Dialogue, Turn
from mgcrs_data.errors import UsageError
from mgcrs_data.models import Model
from mgcrs_data.models.upstream import acts_from_goals
from mgcrs_data.progress import track
from mgcrs_data.tasks import Example, TaskName, example_at, with_history

Mentions = Callable[[str], list[str]]
# The tasks that can give a turn's act, best first.
_TASKS: dict[str, tuple[TaskName, ...]] = {"user": ("nlu", "dap", "goal"), "bot": ("dap", "nlu", "goal")}


class Guess(NamedTuple):
    """`act` is None where the model's output could not be parsed."""

    act: Act | None
    confidence: float | None


def guesses(model: Model, dialogues: Sequence[Dialogue], mentions: Mentions) -> list[list[Guess]]:
    """A guess for each turn. Where an earlier turn has no acts, the model sees its own guess."""
    able = set(model.tasks) & set(model.context.tasks)
    if able.isdisjoint(_TASKS["user"]):
        raise UsageError(f"--prefill needs a run that was trained on one of: {', '.join(_TASKS['user'])}")
    task_of = {speaker: next(task for task in tasks if task in able) for speaker, tasks in _TASKS.items()}
    filled, found = list(dialogues), [list[Guess]() for _ in dialogues]
    for number in track(range(max((len(d.turns) for d in dialogues), default=0)), "pre-filling"):
        going = [index for index, dialogue in enumerate(filled) if number < len(dialogue.turns)]
        examples = [example_at(filled[i], number, task_of[filled[i].turns[number].speaker]) for i in going]
        examples = [with_history(example, model.context.history) for example in examples]
        if task_of["user"] == "goal":
            step = [Guess(act, None) for act in acts_from_goals(model, examples, able)]
        else:
            step = _acts(model, examples)
        for index, example, guess in zip(going, examples, step, strict=True):
            turns = list(filled[index].turns)
            if guess.act and example.utterance is None:
                guess = guess._replace(act=_grounded(guess.act, turns[: number + 1], mentions))
            found[index].append(guess)
            if guess.act and not turns[number].acts:
                turns[number] = replace(turns[number], acts=(guess.act,))
                filled[index] = replace(filled[index], turns=tuple(turns))
    return found


def _grounded(planned: Act, turns: Sequence[Turn], mentions: Mentions) -> Act:
    """A planner does not read the last turn, so a topic that nobody has named yields to one named there."""
    if not planned.topic or not (named := mentions(turns[-1].text)):
        return planned
    if any(planned.topic in turn.text or planned.topic in mentions(turn.text) for turn in reversed(turns)):
        return planned
    earlier = {act.topic for turn in turns[:-1] for act in turn.acts}
    return replace(planned, topic=min(named, key=earlier.__contains__))


def _acts(model: Model, examples: list[Example]) -> list[Guess]:
    acts = (output if isinstance(output, Act) else None for output in model.predict(examples))
    return list(map(Guess, acts, model.confidence(examples) or repeat(None), strict=False))
