"""OpenAI's chat form, for fine-tuning a language model. It holds what `response` may see, and no label."""

import logging
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from mgcrs_data.corpus import Corpus, Dialogue, ProfileEntry
from mgcrs_data.corpus.columns import to_dialogues
from mgcrs_data.formats.exports.jsonl import json_lines
from mgcrs_data.formats.records import Record
from mgcrs_data.formats.registry import is_background
from mgcrs_data.output import Kind, atomic_write

logger = logging.getLogger(__name__)

_KIND = Kind.json("an export of messages", "messages", "role")
_ROLES = {"user": "user", "bot": "assistant"}
_HEADINGS = {"zh": ("你的人设：", "用户画像："), "en": ("Your persona:", "The user's profile:")}


def write(corpus: Corpus, path: Path) -> None:
    with atomic_write(path, _KIND, sources=corpus.sources) as file:
        for batch in corpus.batches():
            file.write(json_lines([{"messages": _messages(dialogue)} for dialogue in to_dialogues(batch)]))
    if len(splits := sorted(set(filter(None, corpus.column("split"))))) > 1:
        logger.warning(f"{path} mixes the splits {', '.join(splits)}; to fine-tune, export CORPUS@train")


def _messages(dialogue: Dialogue) -> list[Record]:
    prompt = _prompt(dialogue)
    # Many chat templates insist that the roles alternate.
    return ([{"role": "system", "content": prompt}] if prompt else []) + [
        {"role": _ROLES[speaker], "content": "\n".join(turn.text for turn in run)}
        for speaker, run in groupby(dialogue.turns, lambda turn: turn.speaker)
    ]


def _prompt(dialogue: Dialogue) -> str:
    """What is known before the first turn."""
    visible = [entry for entry in dialogue.profile if not is_background(dialogue.corpus, entry.key)]
    headings = _HEADINGS.get(dialogue.language, _HEADINGS["en"])
    profiles = zip(headings, (dialogue.bot_profile, visible), strict=True)
    parts = [f"{heading}\n{_lines(entries)}" for heading, entries in profiles if entries]
    return "\n\n".join(filter(None, [dialogue.situation, *parts]))


def _lines(entries: Iterable[ProfileEntry]) -> str:
    runs = groupby(entries, lambda entry: entry.key)
    return "\n".join(f"{key}: {'; '.join(entry.value for entry in run)}" for key, run in runs)
