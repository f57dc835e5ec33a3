"""What must be equal for two runs to be comparable."""

from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from mgcrs_data.bench.result import DataSet
from mgcrs_data.corpus import Dialogue
from mgcrs_data.errors import DataError
from mgcrs_data.metrics import SCORER_VERSION
from mgcrs_data.metrics.lines import HASH_LENGTH


class Signature(NamedTuple):
    """The parts of `protocol:standard|test:…|train:…|shots:100|kg:none|background:no|pipeline:no|v:1`."""

    protocol: str
    test: str
    train: str
    shots: str
    kg: str
    background: str
    pipeline: str
    v: str = str(SCORER_VERSION)

    def __str__(self) -> str:
        return "|".join(f"{name}:{value}" for name, value in self._asdict().items())

    @classmethod
    def parse(cls, text: str) -> "Signature":
        parts = dict(part.partition(":")[::2] for part in text.split("|"))
        if tuple(parts) != cls._fields:
            raise DataError(f"{text!r} is not the signature of a run")
        return cls(**parts)


def describe(name: str, dialogues: Iterable[Dialogue]) -> DataSet:
    """A set of dialogues by all that a task or a score can see of them."""
    digests, corpora = [], set()
    for dialogue in dialogues:
        digests.append(sha256(msgspec.json.encode(replace(dialogue, split=None, extra=""))).digest())
        corpora.add(dialogue.corpus)
    digest = sha256(b"".join(sorted(digests))).hexdigest()[:HASH_LENGTH]
    return DataSet(name, digest, len(digests), tuple(sorted(corpora)))
