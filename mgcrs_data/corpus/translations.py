"""Recognising a dialogue in another language, by what translation leaves as it is."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from pathlib import Path

import msgspec

from mgcrs_data.corpus.columns import to_dialogues
from mgcrs_data.corpus.corpus import Corpus
from mgcrs_data.corpus.identity import bare
from mgcrs_data.corpus.model import Dialogue

_CLOCK = re.compile(r"\d+:\d\d")


def outline(dialogue: Dialogue) -> bytes | None:
    """Equal for a dialogue and its translation. None in a corpus that has no translations."""
    if (originals := _originals().get(dialogue.corpus)) is None:
        return None
    profile = dialogue.profile_at(len(dialogue.turns))
    goals = {act.goal: act.type for turn in dialogue.turns for act in turn.acts}
    traits = (
        dialogue.corpus,
        [turn.speaker for turn in dialogue.turns],
        # Releases differ on whether a farewell is a goal of its own.
        [type_ for type_ in goals.values() if type_ != "chitchat"],
        _CLOCK.findall(dialogue.situation or ""),
        len(profile),
        sorted(filter(None, (originals.get(bare(entry.value)) for entry in profile))),
    )
    return sha256(msgspec.json.encode(traits)).digest()[:16]


def outlines(corpus: Corpus) -> Iterator[bytes | None]:
    """The outline of each dialogue."""
    for batch in corpus.batches():
        if _originals().keys().isdisjoint(batch["corpus"].unique().to_pylist()):
            yield from [None] * batch.num_rows
        else:
            yield from map(outline, to_dialogues(batch))


def translations(first: Corpus, second: Corpus) -> list[tuple[str, str]]:
    """The ids of each pair with one outline, in two languages. Within a language, the text decides."""
    if len(_languages(first) | _languages(second)) < 2:
        return []
    alike = defaultdict(list)
    for id_, language, key in _outlined(second):
        alike[key].append((id_, language))
    return [
        (id_, twin)
        for id_, language, key in _outlined(first)
        for twin, its_language in alike.get(key, ())
        if its_language != language
    ]


def _languages(corpus: Corpus) -> set[str | None]:
    rows = zip(corpus.column("corpus"), corpus.column("language"), strict=True)
    return {language for name, language in rows if name in _originals()}


def _outlined(corpus: Corpus) -> Iterator[tuple[str, str | None, bytes]]:
    rows = zip(corpus.column("id"), corpus.column("language"), outlines(corpus), strict=True)
    return ((id_, language, key) for id_, language, key in rows if id_ and key)


@cache
def _originals() -> dict[str, dict[str, str]]:
    """By corpus: each spelling of a profile value, and the value in the corpus's first language."""
    tables = tomllib.loads(Path(__file__).with_name("translations.toml").read_text("utf-8"))
    return {
        corpus: {bare(spelling): value for value, others in table.items() for spelling in (value, *others)}
        for corpus, table in tables.items()
    }
