"""The systems that are rated, and the items that show their replies without their names."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

import msgspec
from msgspec.structs import replace

from mgcrs_data.annotate.forms import display
from mgcrs_data.annotate.items import key_of
from mgcrs_data.annotate.items.gold import GoldTable, gold_rows
from mgcrs_data.annotate.ledger.pushed_corpora import absolute
from mgcrs_data.annotate.ledger_schema import FormName, Item, Language, Origin, Subject
from mgcrs_data.corpus import TYPES, Act, Corpus, Dialogue, Turn, draw
from mgcrs_data.errors import DataError
from mgcrs_data.output import StrPath
from mgcrs_data.ratings import RatedTask, predictions_digest
from mgcrs_data.tasks import Output, Sample

Replies = Mapping[tuple[str, int], str]


class Answered(Protocol):
    @property
    def sample(self) -> Sample: ...

    @property
    def output(self) -> Output: ...


class System(NamedTuple):
    """Dialogues, and by dialogue and turn what a system said in place of the bot."""

    name: str
    task: RatedTask
    dialogues: Sequence[Dialogue]
    replies: Replies
    run: Path | None = None

    @classmethod
    def of_run(
        cls, run: StrPath, task: RatedTask, test: Iterable[Dialogue], answers: Iterable[Answered]
    ) -> System:
        """From what `bench.read_test` and `bench.read_answers` give. An unparsed reply is an empty one."""
        replies = {
            (example.dialogue, example.turn): answer.output if isinstance(answer.output, str) else ""
            for answer in answers
            if (example := answer.sample.example).task == task
        }
        return cls(absolute(run), task, list(test), replies, Path(run).resolve())

    @classmethod
    def of_corpus(cls, path: StrPath) -> list[System]:
        """The bot of a corpus: one system for each run that `mgcrs chat` saved conversations with."""
        by_run: dict[str | None, list[Dialogue]] = {}
        for dialogue in Corpus.load(path):
            by_run.setdefault(_chat_of(dialogue).run, []).append(dialogue)
        systems = []
        for run, own in by_run.items():
            name = absolute(path) + (f" ({run})" if run else "")
            replies = {
                (dialogue.id, n): dialogue.turns[n].text for dialogue in own for n in _own_turns(dialogue)
            }
            systems.append(cls(name, "chat", own, replies, Path(run).resolve() if run else None))
        return systems

    @property
    def origin(self) -> Origin:
        predictions = predictions_digest(self.run) if self.run else None
        return Origin(self.name, predictions or "", self.task, predictions and str(self.run), predictions)


class _Chat(msgspec.Struct):
    run: str | None = None
    stand_ins: list[int] = []


def _chat_of(dialogue: Dialogue) -> _Chat:
    try:
        return msgspec.json.decode(dialogue.extra, type=_Chat)
    except msgspec.DecodeError:
        return _Chat()


def _own_turns(dialogue: Dialogue) -> list[int]:
    """What the chat said in the model's place is not rated, and neither is the coherence of such a chat."""
    stand_ins = _chat_of(dialogue).stand_ins
    return [n for n, turn in enumerate(dialogue.turns) if turn.speaker == "bot" and n not in stand_ins]


def rating_items(
    systems: Sequence[System], language: Language, size: int, seed: int, gold: GoldTable
) -> dict[FormName, list[Item]]:
    """Systems with one test set get the same dialogues. What several of them said alike is rated once."""
    items: dict[FormName, dict[str, Item]] = {"ratings": {}, "coherence": {}}
    for system in systems:
        spoken = {dialogue for dialogue, _ in system.replies}
        if not (pool := [dialogue for dialogue in system.dialogues if dialogue.id in spoken]):
            raise DataError(f"{system.name} has no reply of a bot to rate")
        for dialogue in draw(pool, min(size, len(pool)), seed):
            for form, html, turn in _views(system, dialogue, language):
                item = items[form].setdefault(html, Item(key_of(html), html))
                subject = Subject(dialogue.id, turn, system.name)
                items[form][html] = replace(item, subjects=(*item.subjects, subject))
    for where, cells, answer in gold_rows(gold, "ratings", ["context", "reply"], ["type", "topic"]):
        html = _gold_view(where, cells, language)
        items["ratings"][html] = replace(items["ratings"].get(html) or Item(key_of(html), html), gold=answer)
    return {form: list(own.values()) for form, own in items.items()}


def _views(
    system: System, dialogue: Dialogue, language: Language
) -> Iterator[tuple[FormName, str, int | None]]:
    turns = list(dialogue.turns)
    for number, turn in enumerate(dialogue.turns):
        if (reply := system.replies.get((dialogue.id, number))) is not None:
            turns[number] = replace(turn, text=reply)
            html = display.utterance(dialogue.turns[:number], turns[number], language, goal=True)
            yield "ratings", html, number
    if not _chat_of(dialogue).stand_ins:
        yield "coherence", display.conversation(replace(dialogue, turns=tuple(turns)), language), None


def _gold_view(where: str, cells: Mapping[str, str], language: Language) -> str:
    """The context has a turn on each line, and the last is the user's."""
    acts = tuple(Act(type_, cells["topic"]) for type_ in TYPES if type_ == cells["type"].casefold())
    if cells["type"] and not acts:
        raise DataError(f"{where}: type is {cells['type'][:40]!r}; the types are {', '.join(TYPES)}")
    lines = cells["context"].splitlines()
    context = [Turn("user" if (len(lines) - n) % 2 else "bot", line) for n, line in enumerate(lines)]
    return display.utterance(context, Turn("bot", cells["reply"], acts=acts), language, goal=True)
