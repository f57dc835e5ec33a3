"""The figures by which the papers describe a corpus."""

from collections import Counter
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from mgcrs_data.corpus.columns import flatten
from mgcrs_data.corpus.corpus import Corpus
from mgcrs_data.corpus.model import SPLITS, TYPES

UNSPLIT = "unsplit"


class Statistics(Struct, frozen=True):
    """Counts of a corpus. Goals, topics, attributes and items count distinct values."""

    dialogues: int
    turns: int
    bot_turns: int
    splits: dict[str, int]
    """Dialogues by split."""
    types: dict[str, int]
    """Turns by the type of their main act."""
    unlabelled_turns: int
    goals: int
    topics: int
    attributes: int
    items: int
    recommendations: int
    catalogue: int
    turns_per_dialogue: float
    types_per_dialogue: float
    characters_per_turn: float
    corpora: dict[str, int]
    languages: dict[str, int]
    goal_counts: dict[str, int]
    """Acts by goal, commonest first."""


def stats(corpus: Corpus) -> Statistics:
    """Count a corpus, a batch of columns at a time."""
    counts = {name: Counter[str | None]() for name in _COUNTED}
    characters = types_in_dialogues = 0
    for batch in corpus.batches():
        turns = batch["turns"]
        acts = turns.flatten().field("acts")
        main = pc.list_slice(acts, 0, 1).flatten().field("type")
        columns = [batch["split"], batch["corpus"], batch["language"], main]
        columns += [flatten(turns, *path) for path in _TURN_PATHS.values()]
        for name, column in zip(_COUNTED, columns, strict=True):
            found = column.value_counts()
            counts[name].update(dict(zip(*(part.to_pylist() for part in found.flatten()), strict=True)))
        characters += pc.sum(pc.utf8_length(flatten(turns, "text"))).as_py() or 0
        types_in_dialogues += _types_in_dialogues(turns, acts)
    dialogues, turn_count = counts["split"].total(), counts["speaker"].total()
    splits = {split or UNSPLIT: counts["split"][split] for split in (*SPLITS, None)}
    return Statistics(
        dialogues=dialogues,
        turns=turn_count,
        bot_turns=counts["speaker"]["bot"],
        splits={split: count for split, count in splits.items() if count},
        types={type_: counts["type"][type_] for type_ in TYPES if counts["type"][type_]},
        unlabelled_turns=turn_count - counts["type"].total(),
        goals=len(_named(counts["goal"])),
        topics=len(_named(counts["topic"])),
        attributes=len(counts["attribute"]),
        items=len(counts["item"]),
        recommendations=counts["item"].total(),
        catalogue=len(corpus.catalogue),
        turns_per_dialogue=turn_count / (dialogues or 1),
        types_per_dialogue=types_in_dialogues / (dialogues or 1),
        characters_per_turn=characters / (turn_count or 1),
        corpora=_named(counts["corpus"]),
        languages=_named(counts["language"]),
        goal_counts=_named(counts["goal"]),
    )


_TURN_PATHS = {
    "speaker": ("speaker",),
    "goal": ("acts", "goal"),
    "topic": ("acts", "topic"),
    "attribute": ("acts", "attributes"),
    "item": ("items", "id"),
}
_COUNTED = ("split", "corpus", "language", "type", *_TURN_PATHS)


def _named(counts: Counter[str | None]) -> dict[str, int]:
    return {name: count for name, count in counts.most_common() if name is not None}


def _types_in_dialogues(turns: pa.ListArray, acts: pa.ListArray) -> int:
    """The number of distinct types in each dialogue, summed."""
    types = iter(acts.flatten().field("type").to_pylist())
    acts_per_turn = iter(acts.value_lengths().to_pylist())
    sizes = (sum(islice(acts_per_turn, length)) for length in turns.value_lengths().to_pylist())
    return sum(len(set(islice(types, size))) for size in sizes)
