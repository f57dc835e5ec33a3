"""Each baseline on all its tasks, as a whole process, on a corpus as it is or grown to TG-ReDial's size.

    python -m benchmarks.baseline_speed CORPUS [--full]

With --full, the train and test splits are repeated up to 8,495 and 748 dialogues, each copy with a mark in
its text and with films of its own, and the catalogue is filled up to 33,834 items.
"""

import argparse
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from benchmarks.measure import compare, mgcrs, print_results
from mgcrs_data.corpus import Corpus, Dialogue, Item

_DIALOGUES, _ITEMS = {"train": 8495, "test": 748}, 33_834


def copies(corpus: Corpus) -> Iterator[Dialogue]:
    for copy in count():
        for dialogue in corpus:
            turns = tuple(
                replace(
                    turn,
                    text=f"{turn.text}{copy}",
                    items=tuple(Item(f"{item.id}-{copy % 4}", item.name) for item in turn.items),
                )
                for turn in dialogue.turns
            )
            yield replace(dialogue, id=f"{dialogue.id}-{copy}", turns=turns)


def grown(path: str) -> Corpus:
    dialogues = [
        dialogue
        for split, size in _DIALOGUES.items()
        for dialogue in islice(copies(Corpus.load(f"{path}@{split}")), size)
    ]
    used = list(Corpus.from_dialogues(dialogues).catalogue)
    unused = [Item(f"unused-{number}", f"片{number}") for number in range(_ITEMS - len(used))]
    return Corpus.from_dialogues(dialogues, catalogue=used + unused)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--full", action="store_true")
    given = parser.parse_args()
    with TemporaryDirectory() as name:
        folder, corpus = Path(name), given.corpus
        if given.full:
            grown(corpus).save(corpus := folder / "full.parquet")
        data = "--train", f"{corpus}@train", "--test", f"{corpus}@test", "--tasks", "all"
        jobs = {
            model: mgcrs("bench", "run", "--model", model, *data, "-o", folder / model)
            for model in ("previous", "popular-topics", "linear", "retrieval")
        }
        print_results(compare(jobs, rounds=1))


if __name__ == "__main__":
    main()
