"""The dialogues that two corpora share."""

from collections.abc import Iterator

from mgcrs_data.corpus.corpus import Corpus
from mgcrs_data.corpus.identity import fingerprints
from mgcrs_data.corpus.translations import translations


def overlap(first: Corpus, second: Corpus) -> list[tuple[str, str]]:
    """The ids of each pair that is one dialogue: a copy, or a translation."""
    return list(dict.fromkeys([*copies(first, second), *translations(first, second)]))


def copies(first: Corpus, second: Corpus) -> list[tuple[str, str]]:
    """The ids of each pair with the same text, whatever its spacing, punctuation, case and goal markers."""
    twins: dict[bytes, list[str]] = {}
    for id_, text in _texts(second):
        twins.setdefault(text, []).append(id_)
    return [(id_, twin) for id_, text in _texts(first) for twin in twins.get(text, ())]


def _texts(corpus: Corpus) -> Iterator[tuple[str, bytes]]:
    for batch in corpus.batches():
        yield from zip(batch["id"].to_pylist(), fingerprints(batch), strict=True)
