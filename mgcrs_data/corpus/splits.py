"""Seeded splits and draws that depend on the dialogues' content, not on their order in a file."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from itertools import islice

import pyarrow as pa

from mgcrs_data.corpus.columns import string_array
from mgcrs_data.corpus.corpus import Corpus
from mgcrs_data.corpus.identity import fingerprint, fingerprints
from mgcrs_data.corpus.model import SPLITS, Dialogue
from mgcrs_data.corpus.translations import outlines
from mgcrs_data.errors import DataError, UsageError

_SHARE = r"\s*(\d{1,9}(?:\.\d+)?|\.\d+)\s*%?\s*"


def parse_ratio(ratio: str) -> tuple[float, ...]:
    """`30/10/60` as the shares of train, dev and test."""
    match = re.fullmatch("[/:,]".join([_SHARE] * len(SPLITS)), ratio)
    if not match or not any(shares := tuple(map(float, match.groups()))):
        raise UsageError(f"the ratio {ratio!r} is not the shares of train/dev/test, such as 30/10/60")
    return shares


def split_sizes(total: int, shares: Sequence[float]) -> list[int]:
    """Whole numbers that add up to `total`, by largest remainder."""
    exact = [total * share / sum(shares) for share in shares]
    sizes = [int(size) for size in exact]
    for index in sorted(range(len(sizes)), key=lambda i: sizes[i] - exact[i])[: total - sum(sizes)]:
        sizes[index] += 1
    return sizes


def split(corpus: Corpus, ratio: str, seed: int = 0) -> Corpus:
    """Give every dialogue a new split. A dialogue, its copies and its translations stay together."""
    shares = parse_ratio(ratio)
    keys = _group_keys(corpus)
    copies = Counter(keys)
    room = dict(zip(SPLITS, split_sizes(len(keys), shares), strict=True))
    assigned: dict[bytes, str] = {}
    for key in sorted(copies, key=lambda key: _lot(f"split {seed}", key)):
        assigned[key] = name = next(name for name in SPLITS if room[name] > 0)
        room[name] -= copies[key]
    filled = set(assigned.values())
    if empty := [name for name, share in zip(SPLITS, shares, strict=True) if share and name not in filled]:
        raise DataError(
            f"{len(copies)} distinct dialogues are too few for {ratio}: {empty[0]} would be empty"
        )
    return corpus.with_batches(_relabelled(corpus, (assigned[key] for key in keys)))


def _group_keys(corpus: Corpus) -> list[bytes]:
    """One key for the dialogues that a text or an outline joins.

    It is an outline wherever there is one, so that files in two languages are split alike.
    """
    texts = [text for batch in corpus.batches() for text in fingerprints(batch)]
    outlined = {(text, key) for text, key in zip(texts, outlines(corpus), strict=True) if key}
    if not outlined:
        return texts
    from networkx import Graph, connected_components

    known = {key for _, key in outlined}
    least = {text: min(group & known) for group in connected_components(Graph(outlined)) for text in group}
    return [least.get(text, text) for text in texts]


def draw(dialogues: Iterable[Dialogue], shots: int, seed: int = 0) -> list[Dialogue]:
    """`shots` dialogues. With one seed, a smaller draw is the start of a larger one."""
    pool = sorted(dialogues, key=lambda d: (_lot(f"draw {seed}", fingerprint(t.text for t in d.turns)), d.id))
    if not 0 <= shots <= len(pool):
        raise DataError(f"cannot draw {shots} shots from {len(pool)} training dialogues")
    return pool[:shots]


def _lot(purpose: str, text: bytes) -> bytes:
    return sha256(purpose.encode() + text).digest()


def _relabelled(corpus: Corpus, splits: Iterator[str]) -> Iterator[pa.RecordBatch]:
    for batch in corpus.batches():
        column = string_array(list(islice(splits, batch.num_rows)))
        yield batch.set_column(batch.schema.get_field_index("split"), "split", column)
