"""The dialogues, examples and outputs that the page's script shows, packed to be opened on demand."""

import gzip
from base64 import b64encode
from hashlib import sha256

import msgspec
import numpy as np

from mgcrs_data.bench.board.labels import LABELS
from mgcrs_data.bench.board.model import Group, Section
from mgcrs_data.bench.board.outputs import Outputs, gold_text
from mgcrs_data.bench.signature import Signature
from mgcrs_data.bench.slices import EXCHANGE_SLICES, SLICES
from mgcrs_data.corpus import Dialogue, Turn
from mgcrs_data.corpus.display import describe_act, describe_profile
from mgcrs_data.metrics.tally import Floats
from mgcrs_data.tasks import Example, Sample, example_at, get_task

_FULL_SCORE = 1000
Notes = list[tuple[str, str]]


class PageData:
    """Compressed JSON by its hash, so that what several groups or tasks share is stored once."""

    def __init__(self) -> None:
        self.blocks: dict[str, str] = {}
        self._dialogues: dict[tuple[str, bool], str] = {}
        self._examples: dict[tuple[Signature, str], str] = {}

    def task(self, group: Group, section: Section, slices_table: str) -> str:
        """The id of the block that leads to all of one task of one group."""
        signature, is_interactive = group.entries[0].signature, get_task(section.name).is_interactive
        texts: dict[str, int] = {}
        systems = [
            {"name": entry.name, "seeds": entry.seeds, "runs": [_run(run, texts) for run in runs]}
            for entry, runs in section.outputs.items()
        ]
        return self._block(
            {
                "dialogues": self._block([]) if is_interactive else self._dialogues_of(group),
                "examples": self._block([]) if is_interactive else self._examples_of(signature, section),
                "labelled": signature.history == "gold",
                "slices": [
                    (name, LABELS.slices[name], [(row.value, row.n) for row in rows])
                    for name, rows in section.slices.items()
                ],
                "slicesTable": "".join(slices_table),  # msgspec takes no subclass of str.
                "systems": systems,
                "texts": list(texts),
            }
        )

    def _dialogues_of(self, group: Group) -> str:
        signature = group.entries[0].signature
        key = signature.test, signature.background == "yes" or signature.earlier_rules
        if key not in self._dialogues:
            self._dialogues[key] = self._block([_dialogue(one, key[1]) for one in group.test or ()])
        return self._dialogues[key]

    def _examples_of(self, signature: Signature, section: Section) -> str:
        key = signature._replace(protocol="", train="", shots="", kg=""), section.name
        if key not in self._examples:
            samples = next(iter(section.outputs.values()))[0].samples
            self._examples[key] = self._block([_example(one, signature.pipeline == "yes") for one in samples])
        return self._examples[key]

    def _block(self, value: object) -> str:
        text = msgspec.json.encode(value)
        if (name := "data-" + sha256(text).hexdigest()[:16]) not in self.blocks:
            self.blocks[name] = b64encode(gzip.compress(text, 6, mtime=0)).decode()
        return name


def _dialogue(dialogue: Dialogue, whole_profile: bool) -> dict[str, object]:
    """As the systems saw it."""
    start, end = (example_at(dialogue, turn, "response", whole_profile) for turn in (0, len(dialogue.turns)))
    about = [
        ("situation", start.situation),
        ("profile", describe_profile(start.profile)),
        ("bot profile", describe_profile(start.bot_profile)),
    ]
    turns = [{"speaker": turn.speaker, "text": turn.text, "labels": _labels(turn)} for turn in end.history]
    return {"id": dialogue.id, "language": dialogue.language, "about": about, "turns": turns}


def _labels(turn: Turn | Example) -> Notes:
    return [
        *(("act", describe_act(act)) for act in turn.acts),
        *(("item", item.name) for item in turn.items),
        *(("triple", f"{fact.subject} | {fact.relation} | {fact.object}") for fact in turn.knowledge),
    ]


def _example(sample: Sample, pipeline: bool) -> dict[str, object]:
    """A gold reply is the turn's text, which its dialogue has."""
    example = sample.example
    upstream = [] if pipeline else [("goals", example.goals), ("topics", example.topics)]
    return {
        "dialogue": example.dialogue,
        "turn": example.turn,
        "given": _labels(example) + [(name, ", ".join(labels)) for name, labels in upstream if labels],
        "gold": None if isinstance(sample.gold, str) else gold_text(sample),
        "slices": {name: of(sample) for name, of in SLICES.items()},
    }


def _run(run: Outputs, texts: dict[str, int]) -> dict[str, object]:
    return {
        "outputs": [texts.setdefault(text, len(texts)) for text in run.texts],
        "scores": {metric: _thousandths(scores) for metric, scores in run.scores.items()},
        "unsupported": {
            index: [[_utf16_length(run.texts[index][:edge]) for edge in span] for span in spans]
            for index, spans in run.unsupported.items()
        },
    } | (_conversations(run) if run.exchanges else {})


def _conversations(run: Outputs) -> dict[str, object]:
    """In an interactive task, each run has dialogues and examples of its own."""
    turns: dict[str, list[object]] = {}
    examples = []
    for sample, (exchange, expected) in zip(run.samples, run.exchanges, strict=True):
        own = turns.setdefault(sample.example.dialogue, [])
        own += [
            {"speaker": speaker, "text": text, "labels": []}
            for speaker, text in (("user", exchange.utterance), ("bot", exchange.reply))
        ]
        slices = {name: of(exchange) for name, of in EXCHANGE_SLICES.items()}
        place = {"dialogue": sample.example.dialogue, "turn": len(own) - 1}
        examples.append(place | {"given": [], "gold": expected, "slices": slices})
    return {
        "examples": examples,
        "dialogues": [{"id": id_, "about": [], "turns": own} for id_, own in turns.items()],
    }


def _thousandths(scores: Floats) -> list[int]:
    """-1 is no score. Rounding makes no failure a success."""
    rounded = np.minimum(np.rint(scores * _FULL_SCORE), _FULL_SCORE - (scores < 1 - 1e-9))
    return [*np.nan_to_num(rounded, nan=-1).astype(int).tolist()]


def _utf16_length(text: str) -> int:
    """JavaScript counts an emoji as two."""
    return len(text.encode("utf-16-le")) // 2
