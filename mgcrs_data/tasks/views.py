"""From dialogues to examples: the one place that decides what a model may see."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from mgcrs_data.corpus.model import PAIRS_CORPUS, Dialogue, Turn
from mgcrs_data.tasks.definitions.kbqa import KBQA
from mgcrs_data.tasks.example import Example, History
from mgcrs_data.tasks.outputs import Output
from mgcrs_data.tasks.registry import get_task
from mgcrs_data.tasks.shortcuts import without_background_keys


class Sample(Struct, frozen=True, gc=False):
    """An example with the turn that answers it. Models get these to learn from, never to predict."""

    example: Example
    answer: Turn
    _labelled: Example | None = None

    @property
    def labelled(self) -> Example:
        """The example with the gold labels of its history, which under `--history text` it lacks."""
        return self._labelled or self.example

    @property
    def gold(self) -> Output:
        """The output that is exactly right."""
        return get_task(self.example.task).output.gold(self.answer)


def samples(
    dialogues: Iterable[Dialogue],
    tasks: Sequence[str],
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
    dialogue: Dialogue, tasks: Sequence[str], background: bool, history: History, earlier_rules: bool
) -> Iterator[Sample]:
    if dialogue.corpus == PAIRS_CORPUS:
        yield from _kbqa_samples(dialogue, tasks)
        return
    if not (background or earlier_rules):
        dialogue = without_background_keys(dialogue)
    turns = tuple(map(_redacted, dialogue.turns))
    texts = tuple(map(_unlabelled, turns)) if history == "text" else ()
    records = [task for task in map(get_task, tasks) if task.is_scored and not task.is_interactive]
    for number, turn in enumerate(turns):
        context = None
        for task in (task for task in records if task.speaker == turn.speaker):
            answer = turn if earlier_rules else task.answer(dialogue.corpus, turns[:number], turn)
            if getattr(answer, task.output.label):
                context = context or _context(dialogue, turns[:number], background)
                example = replace(context, task=task.name, **task.given_of(turn))
                if history == "text":
                    unlabelled = replace(example, history=texts[:number], profile=dialogue.profile)
                    yield Sample(unlabelled, answer, example)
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


def example_at(dialogue: Dialogue, turn: int, task: str, background: bool = False) -> Example:
    """The example of a turn that need not have its answer yet, as in a chat or before annotation."""
    if not background:
        dialogue = without_background_keys(dialogue)
    context = _context(dialogue, tuple(map(_redacted, dialogue.turns[:turn])), background)
    given = get_task(task).given_of(dialogue.turns[turn]) if turn < len(dialogue.turns) else {}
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


def _kbqa_samples(pair: Dialogue, tasks: Collection[str]) -> Iterator[Sample]:
    if KBQA.name in tasks and len(pair.turns) == 2:
        question, answer = pair.turns
        example = Example(
            dialogue=pair.id, turn=1, task=KBQA.name, language=pair.language, utterance=question.text
        )
        yield Sample(example, Turn("bot", answer.text))
