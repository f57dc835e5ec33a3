"""The data of a run: what the model may have of it, and the checks that keep test dialogues out."""

import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from mgcrs_data.bench.predictions import FindingsError
from mgcrs_data.bench.result import Data, DataSet
from mgcrs_data.bench.signature import Signature, describe
from mgcrs_data.corpus import Corpus, Dialogue, Item, draw, validate
from mgcrs_data.corpus.identity import fingerprint, fingerprints
from mgcrs_data.corpus.model import PAIRS_CORPUS
from mgcrs_data.corpus.store import complete_catalogue
from mgcrs_data.errors import DataError, UsageError
from mgcrs_data.graph import Graph, pair_triples_only_from, triples_only_from
from mgcrs_data.metrics import get_protocol
from mgcrs_data.metrics.lines import HASH_LENGTH
from mgcrs_data.models import Training
from mgcrs_data.tasks import Material

_log = logging.getLogger(__name__)


class Conditions:
    """Checked data and the signature that it gives. The defaults are those of `mgcrs bench run`."""

    def __init__(
        self,
        test: Corpus,
        train: Corpus | None = None,
        dev: Corpus | None = None,
        pretrain: Sequence[Corpus] = (),
        graph: Graph | None = None,
        shots: int | None = None,
        seed: int = 0,
        protocol: str = "standard",
        background: bool = False,
        pipeline: bool = False,
    ) -> None:
        get_protocol(protocol)
        if shots == 0:
            if train is not None or dev is not None:
                _log.info("zero-shot: the model gets neither the train nor the dev data")
            train = dev = None
        elif shots is not None and train is None:
            raise UsageError(f"--shots {shots} needs --train, the dialogues to draw from")
        self.test = checked(test)
        given = [corpus for corpus in (train, dev, *pretrain) if corpus is not None]
        for corpus in given:
            _refuse_invalid(corpus)
            _refuse_leak(corpus, self.test)
        tested = describe(_name(test), self.test)
        if shots == 0:
            pretrain = given = [kept for corpus in pretrain if (kept := _without(corpus, tested.corpora))]
        self._train, self._dev, self._pretrain, self._background = train, dev, pretrain, background
        self._drawn = [] if train is None else draw(train, len(train) if shots is None else shots, seed)
        self.data = Data(
            tested,
            None if train is None else _described(train),
            None if dev is None else _described(dev),
            tuple(map(_described, pretrain)),
            tuple(dialogue.id for dialogue in self._drawn),
        )
        self.oracle = _is_oracle(graph, given, self.test)
        self.language = Counter(dialogue.language for dialogue in self.test).most_common(1)[0][0]
        self.catalogue = _joint_catalogue([test, *given])
        self.signature = Signature(
            protocol,
            tested.hash,
            self.data.train.hash if self.data.train else "none" if shots == 0 else "unknown",
            str(shots) if shots is not None else "unknown" if train is None else "all",
            "none" if graph is None else graph.digest[:HASH_LENGTH],
            "yes" if background else "no",
            "yes" if pipeline else "no",
        )

    def training(self, checkpoints: Path | None) -> Training:
        def material(corpus: Corpus | None, dialogues: Sequence[Dialogue] | None = None) -> Material:
            if corpus is None:
                return Material()
            return Material(corpus if dialogues is None else dialogues, self._background, _name(corpus))

        pretrain = tuple(map(material, self._pretrain))
        return Training(material(self._train, self._drawn), material(self._dev), pretrain, checkpoints)


def checked(corpus: Corpus) -> list[Dialogue]:
    """The dialogues of a corpus that has no validation errors."""
    _refuse_invalid(corpus)
    return list(corpus)


def _refuse_invalid(corpus: Corpus) -> None:
    if errors := validate(corpus).errors:
        raise FindingsError(f"{corpus.name} has {len(errors):,} errors that would make scores wrong:", errors)


def _refuse_leak(corpus: Corpus, test: Sequence[Dialogue]) -> None:
    held_out = {fingerprint(turn.text for turn in dialogue.turns): dialogue.id for dialogue in test}
    leaks = [
        (id_, held_out[text])
        for batch in corpus.unchecked_batches(["id", "turns"])
        for id_, text in zip(batch["id"].to_pylist(), fingerprints(batch), strict=True)
        if text in held_out
    ]
    if leaks:
        ours, theirs = leaks[0]
        raise DataError(
            f"{corpus.name} holds {len(leaks):,} of the test dialogues, so the run is refused: its "
            f"{ours} has the text of the test dialogue {theirs}. "
            "Name one split, as in CORPUS@train, or take them out"
        )


def _without(corpus: Corpus, own: Sequence[str]) -> Corpus | None:
    """What zero-shot leaves of a pre-training corpus, if anything."""
    names = corpus.column("corpus")
    if not (dropped := sum(name in own for name in names)):
        return corpus
    _log.warning(
        f"zero-shot: {dropped:,} dialogues of {corpus.name} are the test corpus's own, and are left out"
    )
    if dropped == len(names):
        return None
    # Made anew, since the old catalogue lists what the dropped dialogues recommend.
    kept = Corpus.from_dialogues(
        (dialogue for dialogue in corpus if dialogue.corpus not in own), corpus.sources
    )
    kept.name = corpus.name
    return kept


def _is_oracle(graph: Graph | None, corpora: Sequence[Corpus], test: Sequence[Dialogue]) -> bool:
    counts = [] if graph is None else [(graph.name, triples_only_from(graph, test))]
    counts += [
        (c.name, pair_triples_only_from(c, test)) for c in corpora if PAIRS_CORPUS in c.column("corpus")
    ]
    for name, count in counts:
        if count:
            _log.warning(
                f"{name} has {count:,} triples known only from test dialogues; this is an oracle run"
            )
    return any(count for _, count in counts)


def _joint_catalogue(corpora: Sequence[Corpus]) -> tuple[Item, ...]:
    """Sorted, so that an item's place does not tell which corpus has it. The test corpus names it."""
    return tuple(sorted(complete_catalogue((item for corpus in corpora for item in corpus.catalogue), ())))


def _described(corpus: Corpus) -> DataSet:
    return describe(_name(corpus), corpus)


def _name(corpus: Corpus) -> str:
    """Without its folders, which a published result has no reason to show."""
    return Path(corpus.name).name
