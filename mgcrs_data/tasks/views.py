"""From dialogues to examples: the one place that decides what a model may see."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from mgcrs_data.corpus.identity import bare
from mgcrs_data.corpus.model import PAIRS_CORPUS, Dialogue, Speaker, Turn
from mgcrs_data.tasks.example import Example, Sample, Task, goals_of, topics_of

# What a turn needs in order to be an example of a task: its speaker, and the field that holds the answer.
_NEEDS: dict[Task, tuple[Speaker, str]] = {
    "nlu": ("user", "acts"),
    "dap": ("bot", "acts"),
    "nlg": ("bot", "text"),
    "goal": ("bot", "acts"),
    "topic": ("bot", "acts"),
    "item": ("bot", "items"),
    "response": ("bot", "text"),
}


def needs(task: Task) -> str:
    """What a corpus lacks if it has no example of a task."""
    return "{} turns with {}".format(*_NEEDS[task]) if task in _NEEDS else "KB-QA pairs"


def samples(dialogues: Iterable[Dialogue], tasks: Sequence[Task], background: bool = False) -> list[Sample]:
    """The samples of the tasks, by dialogue, then by turn."""
    return [sample for dialogue in dialogues for sample in dialogue_samples(dialogue, tasks, background)]


def dialogue_samples(dialogue: Dialogue, tasks: Sequence[Task], background: bool = False) -> Iterator[Sample]:
    if dialogue.corpus == PAIRS_CORPUS:
        yield from _kbqa_samples(dialogue, tasks)
        return
    turns = tuple(map(_redacted, dialogue.turns))
    for number, turn in enumerate(turns):
        posed = [
            t for t in tasks if t in _NEEDS and turn.speaker == _NEEDS[t][0] and getattr(turn, _NEEDS[t][1])
        ]
        if posed:
            context = _context(dialogue, turns[:number], background)
            yield from (Sample(replace(context, task=task, **_given(task, turn)), turn) for task in posed)


def _context(dialogue: Dialogue, history: tuple[Turn, ...], background: bool) -> Example:
    """The `response` example of the turn after `history`, which is the dialogue's redacted start."""
    return Example(
        dialogue=dialogue.id,
        turn=len(history),
        task="response",
        language=dialogue.language,
        situation=dialogue.situation,
        profile=dialogue.profile_at(len(history)),
        bot_profile=dialogue.bot_profile,
        # The source's order tells which item comes next.
        background=tuple(sorted(set(dialogue.knowledge))) if background else (),
        history=history,
    )


def example_at(dialogue: Dialogue, turn: int, task: Task, background: bool = False) -> Example:
    """The example of a turn that need not have its answer yet, as in a chat or before annotation."""
    context = _context(dialogue, tuple(map(_redacted, dialogue.turns[:turn])), background)
    given = _given(task, dialogue.turns[turn]) if turn < len(dialogue.turns) else {}
    return replace(context, task=task, **given)


def _redacted(turn: Turn) -> Turn:
    """Raw text holds goal markers, and a user's question can carry the triple that answers it."""
    return replace(turn, raw_text=None, knowledge=turn.knowledge if turn.speaker == "bot" else ())


def _given(task: Task, turn: Turn) -> dict[str, Any]:
    """What a task sees of its own turn."""
    match task:
        case "nlu":
            return {"utterance": turn.text}
        case "nlg":
            return {"acts": turn.acts, "items": turn.items, "knowledge": turn.knowledge}
        case "topic":
            return {"goals": goals_of(turn.acts)}
        case "item":
            names = {bare(n) for item in turn.items for n in (item.id, item.name, item.title)}
            topics = tuple(topic for topic in topics_of(turn.acts) if bare(topic) not in names)
            return {"goals": goals_of(turn.acts), "topics": topics}
        case _:
            return {}


def _kbqa_samples(pair: Dialogue, tasks: Collection[Task]) -> Iterator[Sample]:
    if "kbqa" in tasks and len(pair.turns) == 2:
        question, answer = pair.turns
        example = Example(
            dialogue=pair.id, turn=1, task="kbqa", language=pair.language, utterance=question.text
        )
        yield Sample(example, Turn("bot", answer.text))
