"""When two dialogues are the same one."""

import re
import unicodedata
from collections.abc import Iterable
from hashlib import sha256

import msgspec
import pyarrow as pa

from mgcrs_data.corpus.columns import flatten

_MARKER = re.compile(r"\[\s*\d+\s*\]")
_NOT_A_WORD = re.compile(r"[\W_]+")


def content_id(corpus: str, content: object) -> str:
    """An id for a record that has none, from anything that msgspec can encode. Key order does not count."""
    return f"{corpus}-{sha256(msgspec.json.encode(content, order='sorted')).hexdigest()[:12]}"


def bare(text: str) -> str:
    """The letters and digits of a text, in one width and case."""
    letters = text if text.isalnum() else _NOT_A_WORD.sub("", text)
    if not unicodedata.is_normalized("NFKC", letters):
        letters = _NOT_A_WORD.sub("", unicodedata.normalize("NFKC", letters))
    return letters.casefold()


def fingerprint(utterances: Iterable[str]) -> bytes:
    """Equal for dialogues that differ only in spacing, punctuation, case, goal markers or labels."""
    text = "".join(utterances)
    return sha256((bare(_MARKER.sub("", text)) or text).encode()).digest()[:16]


def fingerprints(batch: pa.RecordBatch) -> list[bytes]:
    """The fingerprint of each row."""
    texts = iter(flatten(batch["turns"], "text").to_pylist())
    lengths = batch["turns"].value_lengths().to_pylist()
    return [fingerprint([next(texts) or "" for _ in range(length or 0)]) for length in lengths]
