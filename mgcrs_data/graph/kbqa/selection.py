"""Which questions a graph is asked, in which words, and in which split."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mgcrs_data.corpus import SPLITS
from mgcrs_data.corpus.splits import parse_ratio, split_sizes
from mgcrs_data.errors import DataError
from mgcrs_data.graph.codes import Coded, Ints, Mask, bounds, combined, firsts, mask, spans, strings
from mgcrs_data.graph.graph import Graph
from mgcrs_data.graph.kbqa.templates import forms, wording
from mgcrs_data.graph.names import split_name, title_of
from mgcrs_data.graph.ontology import Language

Hashes = NDArray[np.uint64]
ANSWER_CHARACTERS = 1000
_BATCH_PAIRS = 1 << 14
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Asked:
    """Some questions. `rows` holds the graph's rows that answer each, `sizes` of them in turn."""

    ids: Hashes
    questions: pa.Array
    names: pa.Array
    splits: pa.Array
    rows: Ints
    sizes: Ints


class Asker:
    """One subject and relation is one thing to ask, however many values answer it."""

    def __init__(self, graph: Graph, language: Language, seed: int, ratio: str | None) -> None:
        self._graph, self._language, self._seed = graph, language, seed
        domain, subject, relation = map(graph.coded, ("domain", "subject", "relation"))
        key = combined(domain, subject, relation)
        self._order = np.argsort(key, kind="stable")
        self._bounds = bounds(firsts(key[self._order]))
        heads = self._order[self._bounds[:-1]]
        self._domain, self._subject = domain.take(heads), subject.take(heads)
        self._titles = Coded.of(strings([title_of(name) for name in subject.words.to_pylist()]))
        self._subject_hashes = _hashes(subject.words.to_pylist())
        self._index_forms(relation.take(heads))
        self._sizes = self._shorten_answers()
        self._asked = np.ones(len(heads), bool)
        self._name_entities()
        self._splits = self._split(ratio) if ratio else None

    def batches(self, each: int) -> Iterator[Asked]:
        """`each` different questions for every thing to ask, or as many as its relation has."""
        groups, step = np.flatnonzero(self._asked), max(_BATCH_PAIRS // each, 1)
        for start in range(0, len(groups), step):
            chunk = groups[start : start + step]
            counts = np.minimum(self._form_counts[self._kinds[chunk]], each)
            if counts.any():
                yield self._ask(np.repeat(chunk, counts), spans(np.zeros_like(counts), counts))

    def _ask(self, groups: Ints, turn: Ints) -> Asked:
        kinds, subjects = self._kinds[groups], self._subject_hashes[self._subject.codes[groups]]
        first, count = self._first_form[kinds], self._form_counts[kinds]
        lots = (_mix(subjects ^ self._form_lots[first]) >> np.uint64(33)).astype(np.int64)
        form = first + (lots + turn) % count
        names = self._names.take(groups).text()
        questions = pc.binary_join_element_wise(self._before.take(form), names, self._after.take(form), "")
        splits = self._splits.take(groups).text() if self._splits else pa.nulls(len(groups), pa.string())
        sizes = self._sizes[groups]
        rows = self._order[spans(self._bounds[groups], sizes)]
        return Asked(_mix(subjects ^ self._form_ids[form]), questions, names, splits, rows, sizes)

    def _shorten_answers(self) -> Ints:
        """How many rows answer each question. Where not all fit, those with the most sources come first."""
        table, starts, sizes = self._graph.table, self._bounds[:-1], np.diff(self._bounds)
        gap = len(wording(self._language).between_values)
        lengths = pc.utf8_length(table["object"]).to_numpy() + gap
        long = np.add.reduceat(lengths[self._order], starts, dtype=np.int64) > ANSWER_CHARACTERS + gap
        if not long.any():
            return sizes
        sources = pc.list_value_length(table["sources"]).to_numpy()
        for group in np.flatnonzero(long).tolist():
            rows = self._order[starts[group] :][: sizes[group]]
            rows[:] = rows[np.argsort(-sources[rows], kind="stable")]
            sizes[group] = max((np.cumsum(lengths[rows]) <= ANSWER_CHARACTERS + gap).sum(), 1)
        log.warning(
            f"{long.sum():,} answers are shortened to {ANSWER_CHARACTERS:,} characters, "
            f"which leaves out {len(table) - sizes.sum():,} triples"
        )
        return sizes

    def _index_forms(self, relation: Coded) -> None:
        _, first, self._kinds = np.unique(combined(self._domain, relation), True, True)
        kinds = list(zip(self._domain.take(first).tolist(), relation.take(first).tolist(), strict=True))
        found = forms(self._graph.ontology, kinds, self._language)
        self._form_counts = np.array([len(own) for own in found], np.int64)
        self._first_form = np.cumsum(self._form_counts) - self._form_counts
        flat = [(kind, form) for kind, own in zip(kinds, found, strict=True) for form in own]
        labels = [f"{domain}\0{name}\0{form}" for (domain, name), form in flat]
        ids, lots = _hashes(labels), _hashes(f"{self._seed} {label}" for label in labels)
        # Shuffled, so that the several questions about one triple are not neighbouring rewrites.
        order = np.lexsort((lots, np.repeat(np.arange(len(found)), self._form_counts)))
        halves = [form.partition("{subject}") for _, form in flat]
        self._before, self._after = (strings([half[i] for half in halves]).take(order) for i in (0, 2))
        self._form_ids, self._form_lots = ids[order], lots[order]

    def _name_entities(self) -> None:
        """How questions name their subjects: with the domain where a title occurs in several."""
        new = firsts(self._domain.codes, self._subject.codes)
        domains, names = self._domain.take(new).tolist(), self._subject.take(new).tolist()
        titles = self._titles.codes[self._subject.codes[new]].tolist()
        homes = Counter(title for title, _ in set(zip(titles, domains, strict=True)))
        frames = {(d, shared): self._frame(d, shared) for d in set(domains) for shared in (False, True)}
        entities = zip(domains, names, titles, strict=True)
        called = [frames[d, homes[title] > 1].replace("{name}", name) for d, name, title in entities]
        entity = (np.cumsum(new) - 1).astype(np.int32)
        self._names = Coded(entity, strings(called))

        # Asked when 英雄(2002) came out, a model need only copy. Where the title is enough, it is used.
        given_away = np.flatnonzero(self._any_row(self._qualifier_answers()))
        alone = (np.bincount(titles)[titles] == 1)[entity[given_away]]
        self._asked[given_away[~alone]] = False
        plain = [
            frames[domains[e], False].replace("{name}", title_of(names[e])) for e in entity[given_away[alone]]
        ]
        self._names = self._names.replaced(given_away[alone], Coded.of(strings(plain)))

    def _frame(self, name: str, shared: bool) -> str:
        words, domain = wording(self._language), self._graph.ontology.domain(name)
        frame = words.title if domain and domain.titles else "{name}"
        label = (domain and (domain.zh if self._language == "zh" else domain.en)) or name
        return words.qualified.replace("{name}", frame).replace("{domain}", label) if shared else frame

    def _qualifier_answers(self) -> Mask:
        subject = self._graph.coded("subject")
        qualified = mask(pc.not_equal(subject.words, self._titles.text()))[subject.codes]
        rows = np.flatnonzero(qualified)
        pairs = zip(subject.take(rows).tolist(), self._graph.objects(rows).to_pylist(), strict=True)
        qualified[rows] = [value in split_name(name)[1] for name, value in pairs]
        return qualified

    def _split(self, ratio: str) -> Coded:
        """By title, so that namesakes stay together."""
        shares, titles = parse_ratio(ratio), self._titles.words
        sizes = split_sizes(len(titles), shares)
        if any(share and not size for share, size in zip(shares, sizes, strict=True)):
            raise DataError(f"{len(titles)} entities are too few for {ratio}: a split would be empty")
        split_of = np.empty(len(titles), np.int32)
        lots = _hashes(f"split {self._seed} {title}" for title in titles.to_pylist())
        split_of[np.argsort(lots)] = np.repeat(np.arange(len(SPLITS)), sizes)
        splits = split_of[self._titles.codes[self._subject.codes]]

        # Training on "who stars in this film" would teach a test actor's films.
        held_out = np.flatnonzero(split_of[self._titles.codes] > 0)
        names = [self._graph.coded("subject").words.take(held_out), self._titles.take(held_out).text()]
        answers = pc.is_in(self._graph.table["object"], pa.concat_arrays(names))
        leaks = self._any_row(mask(answers) & self._graph.references()) & (splits == 0) & self._asked
        self._asked &= ~leaks
        log.info(f"{leaks.sum():,} training questions are left out: a dev or test entity answers them")
        return Coded(splits, strings(list(SPLITS)))

    def _any_row(self, rows: Mask) -> Mask:
        found: Mask = np.logical_or.reduceat(rows[self._order], self._bounds[:-1])
        return found


def _hashes(texts: Iterable[str]) -> Hashes:
    return np.frombuffer(b"".join(blake2b(text.encode(), digest_size=8).digest() for text in texts), "<u8")


def _mix(values: Hashes) -> Hashes:
    """The finaliser of SplitMix64, so that a choice depends on its own entity and on no other row."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        values = (values ^ (values >> np.uint64(shift))) * np.uint64(factor)
    return values ^ (values >> np.uint64(31))
