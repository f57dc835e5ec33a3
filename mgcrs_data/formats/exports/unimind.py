"""The files that UniMIND's own code reads."""

import logging
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from mgcrs_data.corpus import Corpus, Dialogue, Turn
from mgcrs_data.corpus.statistics import UNSPLIT
from mgcrs_data.errors import DataError
from mgcrs_data.formats.exports.jsonl import json_lines
from mgcrs_data.formats.records import PERSONA, WATCHED, Record
from mgcrs_data.output import atomic_folder

logger = logging.getLogger(__name__)


def write(corpus: Corpus, path: Path) -> None:
    # The authors' code uses an item's id as a row of its embedding table.
    numbers = {item.id: number for number, item in enumerate(corpus.catalogue)}
    by_name = {item.name: numbers[item.id] for item in reversed(corpus.catalogue)}
    with atomic_folder(path) as folder, ExitStack() as stack:
        files: dict[str, BinaryIO] = {}
        goals: set[str] = set()
        for dialogue in corpus:
            if (split := dialogue.split or UNSPLIT) not in files:
                files[split] = stack.enter_context((folder / f"{split}.jsonl").open("wb"))
            files[split].write(json_lines([_record(dialogue, numbers, by_name)]))
            goals.update(act.goal_or_type for turn in dialogue.turns for act in turn.acts)
        _write_numbered(folder / "item2id.txt", [item.name.strip() or item.id for item in corpus.catalogue])
        # Their scorer counts the goals in lower case, and uses an id as an index.
        _write_numbered(folder / "goal2id.txt", {goal.lower(): goal for goal in sorted(goals)}.values())
    if not {"train", "test"} <= files.keys():
        logger.warning("UniMIND's code reads train.jsonl and test.jsonl; `mgcrs split` makes those splits")


def _write_numbered(path: Path, names: Iterable[str]) -> None:
    lines = (f"{' '.join(name.split())}\t{number}\n" for number, name in enumerate(names))
    path.write_bytes("".join(lines).encode())


def _record(dialogue: Dialogue, numbers: Mapping[str, int], by_name: Mapping[str, int]) -> Record:
    """No null, true or false may occur: the authors' code reads a line as Python."""
    history, profile = [], []
    for entry in dialogue.profile:
        if entry.key == WATCHED and entry.value in by_name:
            history.append(by_name[entry.value])
        else:
            profile.append(entry.value if entry.key == PERSONA else f"{entry.key}：{entry.value}")
    background: dict[str, dict[str, list[str]]] = {}
    # Their pipeline looks up a reply's facts here, by its predicted topics.
    for triple in dict.fromkeys(chain(dialogue.knowledge, *(turn.knowledge for turn in dialogue.turns))):
        background.setdefault(triple.subject, {}).setdefault(triple.relation, []).append(triple.object)
    if unknown := [item.id for turn in dialogue.turns for item in turn.items if item.id not in numbers]:
        raise DataError(f"dialogue {dialogue.id}: item {unknown[0]} is not in the catalogue")
    return {
        "id": dialogue.id,
        "corpus": dialogue.corpus,
        "language": dialogue.language,
        "knowledge": {"item_history": history, "user_profile": profile, "knowledge": background},
        "conversation": [_utterance(turn, numbers) for turn in dialogue.turns],
    }


def _utterance(turn: Turn, numbers: Mapping[str, int]) -> Record:
    types = {act.goal_or_type: act.type for act in turn.acts}
    return {
        "role": "user" if turn.speaker == "user" else "system",
        "utterance": turn.text,
        "goal": list(types),
        "type": list(types.values()),
        "knowledge": [act.topic for act in turn.acts if act.topic],
        # Their batches are tensors with one item a turn.
        "item": [item.name for item in turn.items[:1]],
        "item_id": [numbers[item.id] for item in turn.items[:1]],
        "more_items": [(numbers[item.id], item.name) for item in turn.items[1:]],
        "know_text": [f"{triple.subject}，{triple.relation}，{triple.object}" for triple in turn.knowledge],
    }
