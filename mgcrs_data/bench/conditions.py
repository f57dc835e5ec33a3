"""The data of a run: what the model may have of it, and the checks that keep test dialogues out."""

import logging
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from mgcrs_data.bench.predictions import FindingsError
from mgcrs_data.bench.result import Data, DataSet, TaskScores
from mgcrs_data.bench.scoring import Answer, Evidence, is_exchange, score_run
from mgcrs_data.bench.selection import corpus_tasks
from mgcrs_data.bench.signature import Signature, describe
from mgcrs_data.corpus import Corpus, Dialogue, Item, draw, overlap, validate
from mgcrs_data.corpus.model import PAIRS_CORPUS
from mgcrs_data.corpus.overlaps import copies
from mgcrs_data.corpus.store import complete_catalogue
from mgcrs_data.corpus.translations import translations
from mgcrs_data.dialogue.simulation import Judge, Simulation
from mgcrs_data.errors import DataError, MgcrsError, UsageError
from mgcrs_data.graph import Graph, pair_triples_only_from, triples_only_from
from mgcrs_data.graph.entities import Entities
from mgcrs_data.metrics import get_protocol
from mgcrs_data.metrics.lines import HASH_LENGTH
from mgcrs_data.models import Context, Training
from mgcrs_data.tasks import HISTORIES, History, Material, Sample, TaskName, get_task

_log = logging.getLogger(__name__)


class Inputs(NamedTuple):
    """What a result says that its system had."""

    signature: str
    data: Data
    oracle: bool


class Conditions:
    """Checked data and the signature that it gives. The defaults are those of `mgcrs bench run`."""

    def __init__(
        self,
        *,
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
        history: History = "gold",
    ) -> None:
        get_protocol(protocol)
        check_history(history)
        pool = train
        if shots == 0:
            if train is not None or dev is not None:
                _log.info("zero-shot: the model gets neither the train nor the dev data")
            train = dev = None
        elif shots is not None and train is None:
            raise UsageError(f"--shots {shots} needs --train, the dialogues to draw from")
        self.test, self.seed, self.pipeline = test, seed, pipeline
        self.dialogues = checked(test)
        for corpus in (train, dev, *pretrain):
            if corpus is not None:
                _refuse_invalid(corpus)
                _refuse_leak(corpus, test)
        if shots is not None:
            counted = [test, *([train] if train is not None else [])]
            pretrain = [kept for corpus in pretrain if (kept := _within_shots(corpus, counted, pool, shots))]
        given = [corpus for corpus in (train, dev, *pretrain) if corpus is not None]
        drawn = [] if train is None else draw(train, len(train) if shots is None else shots, seed)

        self.language = Counter(dialogue.language for dialogue in self.dialogues).most_common(1)[0][0]
        self.catalogue = _joint_catalogue([test, *given])
        self._background, self._history, self._whole_graph = background, history, graph
        self._train = self._material(train, drawn)
        self._dev = self._material(dev)
        self._pretrain = tuple(map(self._material, pretrain))
        self._graph = None if graph is None else _WatchedGraph(graph)
        self._data = data = Data(
            describe(_name(test), self.dialogues),
            None if train is None else _described(train),
            None if dev is None else _described(dev),
            tuple(map(_described, pretrain)),
            tuple(dialogue.id for dialogue in drawn),
            facts=None if graph is None else graph.digest[:HASH_LENGTH],
        )
        self._signature = Signature(
            protocol,
            data.test.hash,
            data.train.hash if data.train else "none" if shots == 0 else "unknown",
            str(shots) if shots is not None else "unknown" if train is None else "all",
            data.facts or "none",
            "yes" if background else "no",
            "yes" if pipeline else "no",
            history,
        )
        # By the hash of each input: its name, and how many of its triples only test dialogues state.
        self._test_triples = {
            described.hash: (corpus.name, pair_triples_only_from(corpus, self.dialogues))
            for corpus, described in zip(
                given, filter(None, (data.train, data.dev, *data.pretrain)), strict=True
            )
            if PAIRS_CORPUS in described.corpora
        }
        if graph is not None:
            self._test_triples[self._signature.kg] = graph.name, triples_only_from(graph, self.dialogues)

    def context(self, tasks: tuple[TaskName, ...]) -> Context:
        return Context(self.language, tasks, self.seed, self.catalogue, self._graph, self._history)

    def training(self, checkpoints: Path | None) -> Training:
        return Training(self._train, self._dev, self._pretrain, checkpoints)

    def samples(self, tasks: Sequence[TaskName]) -> list[Sample]:
        return self._signature.samples(self.dialogues, tasks)

    def posed(self, tasks: Sequence[TaskName], required: bool) -> tuple[TaskName, ...]:
        """Those of the tasks that the test set and the graph can pose."""
        try:
            if any(get_task(task).is_interactive for task in tasks):
                _ = self.simulation
        except MgcrsError as error:
            others = [task for task in tasks if not get_task(task).is_interactive]
            if required or not others:
                raise
            _log.info(f"left out: {error}")
            tasks = others
        return corpus_tasks(tasks, self.dialogues, self.test.name, required)

    @cached_property
    def simulation(self) -> Simulation:
        if self._whole_graph is None:
            raise UsageError("the task conversation needs --kg, the graph that the user asks about")
        return Simulation(
            Judge(Entities(self._whole_graph)), self.dialogues, self.language, self._signature.test
        )

    def score(self, answers: Sequence[Answer]) -> tuple[dict[TaskName, TaskScores], Evidence]:
        judge = self.simulation.judge if any(map(is_exchange, answers)) else None
        return score_run(answers, self._signature.protocol, self.test, self._whole_graph, judge)

    def unread(self) -> dict[str, str]:
        """The graph and the pre-training sets that the model has not read so far: their names, by hash."""
        sets = zip(self._data.pretrain, self._pretrain, strict=True)
        unread = {data.hash: data.name for data, material in sets if not material.was_read}
        if self._graph is not None and not self._graph.was_read:
            unread[self._signature.kg] = "the graph"
        return unread

    def inputs(self, unused: Collection[str] = ()) -> Inputs:
        """As if the inputs with these hashes had not been given."""
        signature, data = self._signature, self._data
        if signature.kg in unused:
            signature = signature._replace(kg="none")
        pretrain = tuple(one for one in data.pretrain if one.hash not in unused)
        oracle = any(count for key, (_, count) in self._test_triples.items() if key not in unused)
        return Inputs(str(signature), replace(data, pretrain=pretrain, unused=tuple(sorted(unused))), oracle)

    def warn_of_oracle(self) -> None:
        for name, count in self._test_triples.values():
            if count:
                _log.warning(
                    f"{name} has {count:,} triples known only from test dialogues; "
                    "a run that uses it is an oracle run"
                )

    def _material(self, corpus: Corpus | None, drawn: Sequence[Dialogue] | None = None) -> Material:
        if corpus is None:
            return Material()
        return Material(corpus if drawn is None else drawn, self._background, _name(corpus), self._history)


class _WatchedGraph(Graph):
    """A graph that knows whether it has been read. Every method needs data that only the real one has."""

    def __init__(self, graph: Graph) -> None:
        self._watched, self.was_read = graph, False

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        self.was_read = True
        return getattr(self._watched, name)


def opened(
    options: Mapping[str, Any],
    corpus: Callable[[str], Corpus] = Corpus.load,
    graph: Callable[[str], Graph] = Graph.load,
) -> dict[str, Any]:
    """The arguments of `Conditions`, from options that name files, as a command or a suite has them."""
    values = {**options, "pretrain": list(map(corpus, options["pretrain"]))}
    values |= {name: corpus(values[name]) for name in ("test", "train", "dev") if values[name] is not None}
    values["graph"] = None if (path := values.pop("kg")) is None else graph(path)
    return values


def check_history(history: str) -> None:
    if history not in HISTORIES:
        raise UsageError(f"the history is {' or '.join(HISTORIES)}, not {history!r}")


def checked(corpus: Corpus) -> list[Dialogue]:
    """The dialogues of a corpus that has no validation errors."""
    _refuse_invalid(corpus)
    return list(corpus)


def _refuse_invalid(corpus: Corpus) -> None:
    if errors := validate(corpus).errors:
        raise FindingsError(f"{corpus.name} has {len(errors):,} errors that would make scores wrong:", errors)


def _refuse_leak(corpus: Corpus, test: Corpus) -> None:
    for find, relation in ((copies, "has the text of"), (translations, "is a translation of")):
        if leaks := find(corpus, test):
            ours, theirs = leaks[0]
            raise DataError(
                f"{corpus.name} holds {len({id_ for _, id_ in leaks}):,} of the test dialogues, so the run "
                f"is refused: its {ours} {relation} the test dialogue {theirs}. "
                "Name one split, as in CORPUS@train, or take them out"
            )


def _within_shots(
    corpus: Corpus, counted: Sequence[Corpus], pool: Corpus | None, shots: int
) -> Corpus | None:
    """What is left of a pre-training set without the corpora that shots are counted in, if anything.

    A dialogue of the pool goes too where it has been saved under another corpus's name.
    """
    own = {name for one in counted for name in one.column("corpus")}
    rows = zip(corpus.column("id"), corpus.column("corpus"), strict=True)
    dropped = {id_ for id_, name in rows if name in own}
    dropped.update(id_ for id_, _ in (() if pool is None else overlap(corpus, pool)))
    if not dropped:
        return corpus
    _log.warning(
        f"--shots {shots}: {len(dropped):,} dialogues of {corpus.name} are the "
        f"{'test or training' if shots else 'test'} corpus's own, and are left out of pre-training"
    )
    if len(dropped) == len(corpus):
        return None
    # Made anew, since the old catalogue lists what the dropped dialogues recommend.
    kept = Corpus.from_dialogues(
        (dialogue for dialogue in corpus if dialogue.id not in dropped), corpus.sources
    )
    kept.name = corpus.name
    return kept


def _joint_catalogue(corpora: Sequence[Corpus]) -> tuple[Item, ...]:
    """Sorted, so that an item's place does not tell which corpus has it. The test corpus names it."""
    return tuple(sorted(complete_catalogue((item for corpus in corpora for item in corpus.catalogue), ())))


def _described(corpus: Corpus) -> DataSet:
    return describe(_name(corpus), corpus)


def _name(corpus: Corpus) -> str:
    """Without its folders, which a published result has no reason to show."""
    return Path(corpus.name).name
