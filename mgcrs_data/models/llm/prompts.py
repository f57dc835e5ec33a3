"""An example as chat messages: the instruction, some solved examples, then the question."""

import random
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import zip_longest
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from mgcrs_data.corpus import TYPES, Turn
from mgcrs_data.models.base import Training
from mgcrs_data.models.llm.answers import as_json, written
from mgcrs_data.tasks import TASKS, Example, Sample, TaskName, get_task
from mgcrs_data.tasks.outputs import RANKING

LANGUAGE_TASKS: tuple[TaskName, ...] = tuple(task for task in TASKS if get_task(task).output is not RANKING)
Messages = list[dict[str, str]]

_MOST_DIALOGUES, _MOST_GOALS, _SHOWN_TURNS, _LONGEST_TEXT = 200, 40, 2, 1000


class PromptBuilder(Struct):
    """What the messages take from the training set: its goals, and per task questions with their answers."""

    goals: list[str] = []
    solved: dict[str, list[tuple[str, str]]] = {}

    @classmethod
    def fit(cls, training: Training, seed: int, demonstrations: int) -> PromptBuilder:
        drawn = [material.at_most(_MOST_DIALOGUES, seed) for material in training.best_at_hand]
        samples = [sample for material in drawn for sample in material.samples(*LANGUAGE_TASKS)]
        goals = Counter(act.goal for sample in samples for act in sample.answer.acts if act.goal)
        solved: dict[str, list[tuple[str, str]]] = {}
        for task in LANGUAGE_TASKS:
            chosen = _varied([s for s in samples if s.example.task == task], seed)[:demonstrations]
            solved[task] = [(_question(_bare(s.example, _SHOWN_TURNS)), written(s.gold)) for s in chosen]
        return cls(sorted(goal for goal, _ in goals.most_common(_MOST_GOALS)), solved)

    def messages(self, example: Example, demonstrations: int | None = None) -> Messages:
        """There is no system message, since some chat templates refuse one."""
        texts = [text for pair in self.solved.get(example.task, [])[:demonstrations] for text in pair]
        texts.append(_question(example))
        texts[0] = f"{self._instruction(example.task)}\n\n{texts[0]}"
        return [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]

    def shorter(self, example: Example) -> list[tuple[Example, int]]:
        """Ever shorter arguments for `messages`. The oldest turns go first; the instruction and act never."""
        shown = len(self.solved.get(example.task, []))
        recent = [replace(example, history=example.history[n:]) for n in range(len(example.history) or 1)]
        bare = _bare(example, 1)
        return [
            *((one, shown) for one in recent),
            *((recent[-1], fewer) for fewer in reversed(range(shown))),
            (bare, 0),
            (replace(bare, history=(), knowledge=()), 0),
        ]

    def _instruction(self, task: str) -> str:
        words = _instructions()
        labels = {"types": as_json(TYPES), "goals": as_json(self.goals or TYPES)}
        own = words["tasks"][task].format(act=words["act"].format(**labels), reply=words["reply"], **labels)
        return f"{words['role']} {own}"


@cache
def _instructions() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("instructions.toml").read_text(encoding="utf-8"))


def _varied(samples: list[Sample], seed: int) -> list[Sample]:
    """Shuffled, with the dialogue types taking turns."""
    by_type: dict[str, list[Sample]] = {}
    for sample in random.Random(seed).sample(samples, len(samples)):
        by_type.setdefault(sample.answer.acts[0].type if sample.answer.acts else "", []).append(sample)
    return [sample for one_of_each in zip_longest(*by_type.values()) for sample in one_of_each if sample]


def _bare(example: Example, turns: int) -> Example:
    history = example.history[-turns:]
    return replace(example, history=history, situation=None, profile=(), bot_profile=(), background=())


def _question(example: Example) -> str:
    asked = [] if example.utterance is None else [Turn("user", example.utterance)]
    return "\n".join(
        [
            *_lines("Situation", [example.situation] if example.situation else []),
            *_lines("Bot's profile", [f"{entry.key}: {entry.value}" for entry in example.bot_profile]),
            *_lines("User's profile", [f"{entry.key}: {entry.value}" for entry in example.profile]),
            *_lines("Background", [f"{t.subject} {t.relation} {t.object}" for t in example.background]),
            "Dialogue:",
            *(f"{turn.speaker}: {turn.text[-_LONGEST_TEXT:]}" for turn in (*example.history, *asked)),
            *_lines(
                "Latest act",
                [] if get_task(example.task).is_given_acts else list(map(written, example.previous_acts)),
            ),
            *_lines("Goals", example.goals),
            *_lines("Act", list(map(written, example.acts))),
            *_lines("Items", [item.name for item in example.items]),
            *_lines("Facts", [f"{t.subject} {t.relation} {t.object}" for t in example.knowledge]),
        ]
    )


def _lines(title: str, values: Sequence[str]) -> Iterator[str]:
    if values:
        yield f"{title}: {'; '.join(values)}"
