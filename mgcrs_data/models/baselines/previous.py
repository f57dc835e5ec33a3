"""`previous`: the dialogue goes on as it is."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from mgcrs_data.corpus import Act
from mgcrs_data.models.base import CPU, Hardware, Model, Training
from mgcrs_data.tasks import Example, Output, TopicChoice, goals_of, topics_of

_ANY = ""


class _Habits(msgspec.Struct):
    openings: dict[str, Act] = {}  # by speaker
    replies: dict[str, str] = {}  # by goal, by type, and overall


class Previous(Model):
    """Repeats the previous act, and says the commonest training reply for the goal."""

    tasks = ("nlu", "dap", "nlg", "goal", "topic", "response")
    _habits = _Habits()

    def fit(self, training: Training) -> None:
        openings: defaultdict[str, Counter[Act]] = defaultdict(Counter)
        replies: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for material in training.best_at_hand:
            for sample in material.samples("nlu", "dap", "nlg"):
                turn = sample.answer
                if sample.example.task == "nlg":
                    for key in _reply_keys(turn.acts):
                        replies[key][turn.text] += 1
                elif not sample.example.previous_acts:
                    openings[turn.speaker][Act(turn.acts[0].type, goal=turn.acts[0].goal)] += 1
        self._habits = _Habits(
            {speaker: acts.most_common(1)[0][0] for speaker, acts in openings.items()},
            {key: texts.most_common(1)[0][0] for key, texts in replies.items()},
        )

    def predict(self, examples: Sequence[Example]) -> list[Output]:
        return [self._answer(example) for example in examples]

    def _answer(self, example: Example) -> Output:
        opening = self._habits.openings.get("user" if example.task == "nlu" else "bot", Act("chitchat"))
        acts = example.previous_acts or (opening,)
        match example.task:
            case "nlu" | "dap":
                return replace(acts[0], provenance="model")
            case "goal":
                return goals_of(acts)
            case "topic":
                recent = tuple(act for turn in reversed(example.history) for act in turn.acts)
                return TopicChoice(topics_of(acts), topics_of(recent))
            case _:
                replies = self._habits.replies
                keys = _reply_keys(example.acts if example.task == "nlg" else acts)
                return next((replies[key] for key in keys if key in replies), "")

    def hardware(self) -> Hardware:
        return CPU

    def save(self, folder: Path) -> None:
        (folder / "habits.json").write_bytes(msgspec.json.encode(self._habits))

    def restore(self, folder: Path) -> None:
        self._habits = msgspec.json.decode((folder / "habits.json").read_bytes(), type=_Habits)


def _reply_keys(acts: tuple[Act, ...]) -> tuple[str, ...]:
    """From the finest to the coarsest."""
    return (f"goal {acts[0].goal_or_type}", f"type {acts[0].type}", _ANY) if acts else ("unlabelled", _ANY)
