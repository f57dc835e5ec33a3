"""From dialogues to examples: the one place that decides what a model may see."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from mgcrs_data.corpus.identity import bare
from mgcrs_data.corpus.model import PAIRS_CORPUS, Dialogue, Speaker, Turn
from mgcrs_data.tasks.example import Example, History, Sample, Task, goals_of, topics_of
from mgcrs_data.tasks.shortcuts import new_items, without_background_keys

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
    if task == "item":
        return "bot turns with items that the dialogue has not named before"
    return "{} turns with {}".format(*_NEEDS[task]) if task in _NEEDS else "KB-QA pairs"


def samples(
    dialogues: Iterable[Dialogue],
    tasks: Sequence[Task],
    background: bool = False,
    history: History = "gold",
    *,
    earlier_rules: bool = False,
) -> list[Sample]:
    """The samples of the tasks, by dialogue, then by turn.

    `earlier_rules` gives those that stored runs of scorer version 1 answered, shortcuts and all.
    """
    return [
        sample
        for dialogue in dialogues
        for sample in _dialogue_samples(dialogue, tasks, background, history, earlier_rules)
    ]


def _dialogue_samples(
    dialogue: Dialogue, tasks: Sequence[Task], background: bool, history: History, earlier_rules: bool
) -> Iterator[Sample]:
    if dialogue.corpus == PAIRS_CORPUS:
        yield from _kbqa_samples(dialogue, tasks)
        return
    if not (background or earlier_rules):
        dialogue = without_background_keys(dialogue)
    turns = tuple(map(_redacted, dialogue.turns))
    texts = tuple(map(_unlabelled, turns)) if history == "text" else ()
    for number, turn in enumerate(turns):
        context = None
        for task in tasks:
            if task not in _NEEDS or turn.speaker != _NEEDS[task][0]:
                continue
            answer = turn
            if task == "item" and turn.items and not earlier_rules:
                answer = replace(turn, items=new_items(dialogue.corpus, turns[:number], turn))
            if getattr(answer, _NEEDS[task][1]):
                context = context or _context(dialogue, turns[:number], background)
                example = replace(context, task=task, **_given(task, turn))
                if history == "text":
                    yield Sample(
                        replace(example, history=texts[:number], profile=dialogue.profile), answer, example
                    )
                else:
                    yield Sample(example, answer)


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
    if not background:
        dialogue = without_background_keys(dialogue)
    context = _context(dialogue, tuple(map(_redacted, dialogue.turns[:turn])), background)
    given = _given(task, dialogue.turns[turn]) if turn < len(dialogue.turns) else {}
    return replace(context, task=task, **given)


def with_history(example: Example, history: History) -> Example:
    """An example with labelled earlier turns, as a model that was trained with this `history` expects it."""
    if history == "gold":
        return example
    initial = len(example.profile) - sum(len(turn.profile_updates) for turn in example.history)
    return replace(
        example, history=tuple(map(_unlabelled, example.history)), profile=example.profile[:initial]
    )


def _redacted(turn: Turn) -> Turn:
    """Raw text holds goal markers, and a user's question can carry the triple that answers it."""
    return replace(turn, raw_text=None, knowledge=turn.knowledge if turn.speaker == "bot" else ())


def _unlabelled(turn: Turn) -> Turn:
    return Turn(turn.speaker, turn.text)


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
