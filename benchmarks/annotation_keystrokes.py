"""Counts the keystrokes and clicks that a corpus's own labels take, in the first release and today.

python -m benchmarks.annotation_keystrokes CORPUS GRAPH --prefill RUN --before CHECKOUT

CHECKOUT holds the first release, which must be able to open the other three. The annotator makes no mistake,
and takes the shortest way in either form. A character, a chord and a drag each count as one.
`annotation_wait` plays these same steps in a browser, and checks that they give the labels.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from mgcrs_data import load
from mgcrs_data.annotate.forms.wording import ATTRIBUTE_KEYS, SLOTS, TOPIC_KEYS
from mgcrs_data.annotate.ledger_schema import Answer, Item
from mgcrs_data.corpus import TYPES, Act, Corpus, Turn

_PLAN = """
import sys, msgspec
from mgcrs_data import graph, load, models
from mgcrs_data.annotate.items.acts import act_items
corpus, facts, *run = sys.argv[1:]
model = models.load_model(run[0]) if run else None
items = act_items(list(load(corpus)), "en", graph.Graph.load(facts), model, False, [], 0, 0)
sys.stdout.buffer.write(msgspec.json.encode(items))
"""
_TURNS_IN_SIGHT = 7
_TYPED_TOPIC_KEYS, _TYPED_ATTRIBUTE_KEYS = "7890", "ASDFGHJKL"
_REMEMBERED = 500


class Step(NamedTuple):
    """`control` is where a click goes. `select` is a drag over `text`, and `copy` that and Ctrl+C."""

    action: Literal["press", "type", "paste", "copy", "select", "tick", "focus", "delete", "submit"]
    text: str = ""
    control: str = ""

    @property
    def keys(self) -> int:
        return len(self.text) if self.action == "type" else int(self.action in ("press", "paste", "copy"))

    @property
    def modifiers(self) -> int:
        return int(self.action in ("paste", "copy") or (self.action == "press" and "+" in self.text))

    @property
    def clicks(self) -> int:
        return int(self.action not in ("press", "type", "paste"))


class Question(NamedTuple):
    item: Item
    answer: Answer
    in_sight: str


class FirstForm:
    """Type and topic have keys. All else is clicked, and a text box is clicked before it is typed in."""

    def steps(self, question: Question) -> list[Step]:
        item, answer, _ = question
        suggested = item.suggestion.acts[0] if item.suggestion else None
        steps = []
        for slot, act in zip(SLOTS, answer.acts, strict=False):
            start = suggested if slot == 1 else None
            if not start or start.type != act.type:
                steps.append(_type(slot, act))
            if not start or start.topic != act.topic:
                steps += self._topic(question, slot, act.topic)
            steps += self._attributes(item, slot, act, start)
        steps += self._profile(question)
        typing = steps and steps[-1].action in ("type", "paste")
        return [*steps, Step("submit") if typing else Step("press", "Control+Enter")]

    def _topic(self, question: Question, slot: int, topic: str | None) -> list[Step]:
        if listed := _listed_topic(question.item, slot, topic):
            return [listed]
        assert topic
        other = Step("press", "o") if slot == 1 else Step("tick", "other", f"topic{slot}")
        box = Step("focus", control=f"other_topic{slot}")
        if _is_worth_pasting(topic, question):
            return [Step("copy", topic), other, box, Step("paste", topic)]
        return [other, box, Step("type", topic)]

    def _attributes(self, item: Item, slot: int, act: Act, start: Act | None) -> Iterator[Step]:
        boxes, suggested = item.candidates.get(act.topic or "", ()), start.attributes if start else ()
        typed = [
            name for name in suggested if start and name not in item.candidates.get(start.topic or "", ())
        ]
        ticked = suggested if start and start.topic == act.topic else ()
        yield from (Step("delete", name) for name in typed if name not in act.attributes)
        for number, name in enumerate(boxes):
            if (name in act.attributes and name not in typed) != (name in ticked):
                yield Step(
                    "tick", f"r{number}", f"relations{slot}_{[*item.candidates].index(act.topic or '')}"
                )
        yield from self._typed(
            f"other_attributes{slot}", [n for n in act.attributes if n not in (*boxes, *typed)]
        )

    def _profile(self, question: Question) -> Iterator[Step]:
        for number, entry in enumerate(question.answer.profile):
            pasted = _is_worth_pasting(entry.value, question)
            yield from [Step("press", "Enter")] * bool(number) + [Step("copy", entry.value)] * pasted
            yield from [Step("focus", control="profile")] * (pasted or not number)
            yield from [Step("type", f"{entry.key}:"), Step("paste" if pasted else "type", entry.value)]

    def _typed(self, control: str, texts: Sequence[str]) -> list[Step]:
        return [Step("focus", control=control), Step("type", "\n".join(texts))] if texts else []


class Form:
    """Today's form on a server that `serve` started, with what form.js remembers between items."""

    def __init__(self) -> None:
        self._typed: dict[str, list[str]] = {"other_topic": [], "other_attributes": [], "profile": []}
        self._last: tuple[Item, Act] | None = None

    def steps(self, question: Question) -> list[Step]:
        item, answer, _ = question
        (main, *further), (type_, topic, ticked) = answer.acts, self._opening(item)
        steps = [] if type_ == main.type else [_type(1, main)]
        if topic != (main.topic or ""):
            steps, ticked = steps + self._topic(question, 1, main.topic), ()
        typed = [name for name in main.attributes if name not in item.attributes]
        offered = [name for name in self._typed["other_attributes"] if name not in item.attributes]
        keys = dict(zip(offered, (f"Shift+{key}" for key in _TYPED_ATTRIBUTE_KEYS), strict=False))
        for name, key in [*zip(item.attributes, ATTRIBUTE_KEYS, strict=False), *keys.items()]:
            if (name in main.attributes) != (name in ticked):
                # A name that is still in its box is entered first, which gives the keys back.
                steps += [Step("press", "Enter")] * _is_pending(steps) + [Step("press", key)]
        typed.sort(key=lambda name: [*keys].index(name) if name in keys else len(keys))
        self._attributes(steps, item, 1, [name for name in typed if name not in keys])
        for slot, act in zip(SLOTS[1:], further, strict=False):
            steps += [_type(slot, act), *self._topic(question, slot, act.topic)]
            self._attributes(steps, item, slot, act.attributes)
        self._profile(steps, question)
        self._remember(item, answer, typed)
        return [*steps, Step("press", "Control+Enter" if _is_in_a_box(steps) else "Enter")]

    def _opening(self, item: Item) -> tuple[str | None, str | None, tuple[str, ...]]:
        """The type, the topic and the attributes that are ticked when the form opens."""
        type_, topic, attributes = _suggested(item)
        if self._last and self._last[0].key == item.follows:
            (last_type, last_topic, _), answered = _suggested(self._last[0]), self._last[1]
            type_ = answered.type if type_ == last_type else type_
            if topic == last_topic and topic != (answered.topic or ""):
                topic, attributes = answered.topic or "", ()
        return type_, topic, attributes

    def _topic(self, question: Question, slot: int, topic: str | None) -> list[Step]:
        if listed := _listed_topic(question.item, slot, topic):
            return [listed]
        assert topic
        offered = [name for name in self._typed["other_topic"] if name not in question.item.candidates]
        if slot == 1 and topic in offered[: len(_TYPED_TOPIC_KEYS)]:
            return [Step("press", _TYPED_TOPIC_KEYS[offered.index(topic)])]
        if slot == 1 and topic in question.in_sight:
            return [Step("select", topic), Step("press", "o")]
        other = Step("press", "o") if slot == 1 else Step("tick", "other", f"topic{slot}")
        return [other, *_completed(topic, self._typed["other_topic"])]

    def _attributes(self, steps: list[Step], item: Item, slot: int, names: Sequence[str]) -> None:
        known = list(chain(self._typed["other_attributes"], item.attributes, *item.candidates.values()))
        if names:
            by_key = slot == 1 and not _is_in_a_box(steps)
            steps.append(Step("press", "/") if by_key else Step("focus", control=f"other_attributes{slot}"))
        for name in names:
            steps += [Step("press", "Enter")] * _is_pending(steps) + _completed(name, known)

    def _profile(self, steps: list[Step], question: Question) -> None:
        for number, entry in enumerate(question.answer.profile):
            key, known = f"{entry.key}: ", self._typed["profile"]
            steps += [Step("press", "Enter")] * (number > 0 and _is_pending(steps))
            opening = [Step("focus", control="profile") if _is_in_a_box(steps) else Step("press", "p")]
            ways = [opening * (not number) + _completed(key + entry.value, known)]
            if entry.value in question.in_sight and (start := _completed(key, known))[-1].text == "Tab":
                ways.append([Step("select", entry.value), Step("press", "p"), *start])
            steps += min(ways, key=_count)

    def _remember(self, item: Item, answer: Answer, typed: Sequence[str]) -> None:
        for slot, act in zip(SLOTS, answer.acts, strict=False):
            self._keep("other_topic", [act.topic] if act.topic and act.topic not in item.candidates else [])
            self._keep("other_attributes", typed if slot == 1 else act.attributes)
        self._keep("profile", [*(f"{entry.key}: " for entry in answer.profile), *_entries(answer)])
        self._last = item, answer.acts[0]

    def _keep(self, kind: str, texts: Iterable[str]) -> None:
        self._typed[kind] = list(dict.fromkeys([*texts, *self._typed[kind]]))[:_REMEMBERED]


def _suggested(item: Item) -> tuple[str | None, str | None, tuple[str, ...]]:
    act = item.suggestion.acts[0] if item.suggestion else None
    return (act.type, act.topic or "", act.attributes) if act else (None, None, ())


def _type(slot: int, act: Act) -> Step:
    return (
        Step("press", str(TYPES.index(act.type) + 1)) if slot == 1 else Step("tick", act.type, f"type{slot}")
    )


def _listed_topic(item: Item, slot: int, topic: str | None) -> Step | None:
    if topic and topic not in item.candidates:
        return None
    id_, key = (f"t{(n := [*item.candidates].index(topic))}", TOPIC_KEYS[n]) if topic else ("none", "n")
    return Step("press", key) if slot == 1 else Step("tick", id_, f"topic{slot}")


def _is_worth_pasting(text: str, question: Question) -> bool:
    return len(text) > 3 and text in question.in_sight


def _entries(answer: Answer) -> list[str]:
    return [f"{entry.key}: {entry.value}" for entry in answer.profile]


def _is_pending(steps: Sequence[Step]) -> bool:
    """Whether a box holds text that is not entered yet."""
    was_selected = len(steps) > 3 and steps[-4].action == "select" and steps[-3].text == "p"
    return was_selected or (bool(steps) and (steps[-1].action == "type" or steps[-1] == Step("press", "o")))


def _is_in_a_box(steps: Sequence[Step]) -> bool:
    return _is_pending(steps) or steps[-1:] == [Step("press", "Tab")]


def _count(steps: Iterable[Step]) -> int:
    return sum(step.keys + step.clicks for step in steps)


def _completed(text: str, known: Sequence[str]) -> list[Step]:
    """The text typed out, or its start and then Tab."""
    ways = [[Step("type", text)]]
    for length in range(1, len(text)):
        start = text[:length]
        first = next(
            (one for one in known if len(one) > length and one.lower().startswith(start.lower())), ""
        )
        if first == text:
            ways.append([Step("type", start), Step("press", "Tab")])
        elif first.endswith(": ") and text.startswith(first):
            ways.append([Step("type", start), Step("press", "Tab"), Step("type", text[len(first) :])])
    return min(ways, key=_count)


def transcripts(corpus: Corpus) -> Corpus:
    """The corpus as it would be before anyone has labelled it."""
    return Corpus.from_dialogues(
        replace(one, knowledge=(), turns=tuple(Turn(turn.speaker, turn.text) for turn in one.turns))
        for one in corpus
    )


def questions(items: Iterable[Item], corpus: Corpus) -> Iterator[Question]:
    turns = {dialogue.id: dialogue.turns for dialogue in corpus}
    for item in items:
        (subject,) = item.subjects
        so_far = turns[subject.dialogue][: (subject.turn or 0) + 1]
        if not so_far[-1].acts:
            sys.exit(f"dialogue {subject.dialogue} has a turn without acts; every turn needs its label")
        acts = dict.fromkeys(Act(a.type, a.topic or None, a.attributes) for a in so_far[-1].acts)
        answer = Answer(tuple(acts)[: len(SLOTS)], so_far[-1].profile_updates)
        yield Question(item, answer, "\n".join(turn.text for turn in so_far[-_TURNS_IN_SIGHT:]))


def run_python(checkout: Path | None, *arguments: object) -> bytes:
    """The output of Python with the package in `checkout`, or else with the one that is installed."""
    variables = os.environ | ({"PYTHONPATH": str(checkout)} if checkout else {})
    command = [sys.executable, "-P", *map(str, arguments)]
    return subprocess.run(command, env=variables, stdout=subprocess.PIPE, check=True).stdout


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpus")
    parser.add_argument("graph")
    parser.add_argument("--prefill", metavar="RUN")
    parser.add_argument("--before", metavar="CHECKOUT", type=Path, required=True)
    return parser


def main() -> None:
    options = arguments(__doc__).parse_args()
    corpus, forms = load(options.corpus), list[FirstForm | Form]([FirstForm(), Form()])
    print("| form | items | per item | with modifier keys | need the mouse | same dialogue next |")
    print("| --- |" + " ---: |" * 5)
    with TemporaryDirectory() as scratch:
        transcripts(corpus).save(raw := Path(scratch) / "raw.parquet")
        for name, checkout, form in zip(
            ("first release", "today"), (options.before, None), forms, strict=True
        ):
            plan = run_python(checkout, "-c", _PLAN, raw, options.graph, *filter(None, [options.prefill]))
            items = msgspec.json.decode(plan, type=list[Item])
            steps = [form.steps(question) for question in questions(items, corpus)]
            count, modifiers = (
                fmean(map(_count, steps)),
                fmean(sum(s.modifiers for s in own) for own in steps),
            )
            mouse = fmean(any(step.clicks for step in own) for own in steps)
            together = fmean(a.subjects[0].dialogue == b.subjects[0].dialogue for a, b in pairwise(items))
            figures = f"{count:.2f} | {count + modifiers:.2f} | {mouse:.0%} | {together:.0%}"
            print(f"| {name} | {len(items):,} | {figures} |")


if __name__ == "__main__":
    main()
