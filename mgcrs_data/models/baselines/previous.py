"""`previous`: the dialogue goes on as it is."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from mgcrs_data.corpus import Act
from mgcrs_data.models.base import CPU, Hardware, Model, Training
from mgcrs_data.models.history import recent_topics
from mgcrs_data.models.parts import Plan
from mgcrs_data.models.pipeline import plan_output
from mgcrs_data.tasks import Example, Output, TopicChoice, get_task, topics_of
from mgcrs_data.tasks.outputs import REPLY

_ANY = ""


class _Commonest(msgspec.Struct):
    openings: dict[str, Act] = {}  # by speaker
    replies: dict[str, str] = {}  # by goal, by type, and overall


class Previous(Model):
    """Repeats the previous act, and says the commonest training reply for the goal."""

    tasks = ("nlu", "dap", "nlg", "goal", "topic", "response")
    _commonest = _Commonest()

    def fit(self, training: Training) -> None:
        openings: defaultdict[str, Counter[Act]] = defaultdict(Counter)
        replies: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for material in training.best_at_hand:
            for sample in material.samples("nlu", "dap", "nlg"):
                turn = sample.answer
                if get_task(sample.example.task).output is REPLY:
                    for key in _reply_keys(turn.acts):
                        replies[key][turn.text] += 1
                elif not sample.example.previous_acts:
                    openings[turn.speaker][Act(turn.acts[0].type, goal=turn.acts[0].goal)] += 1
        self._commonest = _Commonest(
            {speaker: acts.most_common(1)[0][0] for speaker, acts in openings.items()},
            {key: texts.most_common(1)[0][0] for key, texts in replies.items()},
        )

    def predict(self, examples: Sequence[Example]) -> list[Output]:
        return [self._answer(example) for example in examples]

    def _answer(self, example: Example) -> Output:
        task = get_task(example.task)
        acts = example.previous_acts or (self._commonest.openings.get(task.speaker, Act("chitchat")),)
        if task.output is REPLY:
            keys = _reply_keys(example.acts if task.is_given_acts else acts)
            return next((self._commonest.replies[key] for key in keys if key in self._commonest.replies), "")
        topics = TopicChoice(topics_of(acts), tuple(recent_topics(example)))
        return plan_output(example, Plan(tuple(replace(act, provenance="model") for act in acts), topics))

    def hardware(self) -> Hardware:
        return CPU

    def save(self, folder: Path) -> None:
        (folder / "habits.json").write_bytes(msgspec.json.encode(self._commonest))

    def restore(self, folder: Path) -> None:
        self._commonest = msgspec.json.decode((folder / "habits.json").read_bytes(), type=_Commonest)


def _reply_keys(acts: tuple[Act, ...]) -> tuple[str, ...]:
    """From the finest to the coarsest."""
    return (f"goal {acts[0].goal_or_type}", f"type {acts[0].type}", _ANY) if acts else ("unlabelled", _ANY)
