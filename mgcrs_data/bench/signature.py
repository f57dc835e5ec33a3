"""What must be equal for two runs to be comparable."""

from collections.abc import Iterable, Sequence
from hashlib import sha256
from typing import NamedTuple, cast

import msgspec
from msgspec.structs import replace

from mgcrs_data.bench.result import DataSet
from mgcrs_data.corpus import Dialogue
from mgcrs_data.errors import DataError
from mgcrs_data.metrics import SCORER_VERSION
from mgcrs_data.metrics.lines import HASH_LENGTH
from mgcrs_data.tasks import HISTORIES, History, Sample, TaskName, samples


class Signature(NamedTuple):
    """The parts of `protocol:standard|test:…|train:…|shots:100|kg:none|…|history:gold|v:2`."""

    protocol: str
    test: str
    train: str
    shots: str
    kg: str
    background: str
    pipeline: str
    history: str
    v: str = str(SCORER_VERSION)

    @property
    def earlier_rules(self) -> bool:
        """Whether it is of scorer version 1, which left some shortcuts open."""
        return self.v == "1"

    def __str__(self) -> str:
        return "|".join(f"{name}:{value}" for name, value in self._asdict().items())

    def samples(self, dialogues: Iterable[Dialogue], tasks: Sequence[TaskName]) -> list[Sample]:
        """The samples as a run of this signature was given them."""
        background, history = self.background == "yes", cast(History, self.history)
        return samples(dialogues, tasks, background, history, earlier_rules=self.earlier_rules)

    @classmethod
    def parse(cls, text: str) -> Signature:
        parts = dict(part.partition(":")[::2] for part in text.split("|"))
        if parts.get("v") == "1":
            parts["history"] = "gold"
        if parts.keys() != set(cls._fields) or parts["history"] not in HISTORIES:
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
