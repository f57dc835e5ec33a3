"""KB-QA pairs: a graph as dialogues of one question and its answer."""

import re
from collections.abc import Callable, Iterator, Sequence
from io import BytesIO
from typing import BinaryIO

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mgcrs_data.corpus import Corpus
from mgcrs_data.corpus.columns import SCHEMA
from mgcrs_data.corpus.model import PAIRS_CORPUS
from mgcrs_data.corpus.store import CorpusWriter
from mgcrs_data.errors import DataError, UsageError
from mgcrs_data.graph.codes import Coded, Ints, strings
from mgcrs_data.graph.graph import Graph
from mgcrs_data.graph.kbqa.selection import ANSWER_CHARACTERS, Asked, Asker
from mgcrs_data.graph.kbqa.templates import wording
from mgcrs_data.graph.names import fold
from mgcrs_data.graph.ontology import Language
from mgcrs_data.graph.sources.languages import language_of

Rewriter = Callable[[list[str]], Sequence[str]]
"""Takes questions and returns one rewrite of each, for instance from a language model."""

_TURN = SCHEMA.field("turns").type.value_type
_TRIPLES = _TURN.field("knowledge").type
_QUOTES = re.compile('[《》"“”]')


def qa(
    graph: Graph,
    *,
    per_triple: int = 1,
    seed: int = 0,
    language: Language | None = None,
    split: str | None = None,
    rewriter: Rewriter | None = None,
) -> Corpus:
    """Pairs in which each triple is asked for in `per_triple` ways.

    `language` is by default that of the graph's names. `split`, such as `80/10/10`, divides the entities.
    """
    write_pairs(graph, sink := BytesIO(), per_triple, seed, language, split, rewriter)
    return Corpus(sink.getvalue(), "the KB-QA pairs")


def write_pairs(
    graph: Graph,
    sink: BinaryIO,
    per_triple: int = 1,
    seed: int = 0,
    language: Language | None = None,
    split: str | None = None,
    rewriter: Rewriter | None = None,
) -> int:
    """Stream the pairs of `qa` into a file, and count them."""
    if per_triple < 1:
        raise UsageError("each triple needs at least one question")
    if not len(graph):
        raise DataError(f"{graph.name} has no triples to ask about")
    language = language or language_of(graph.coded("subject").words)
    batches = Asker(graph, language, seed, split).batches(per_triple)
    with CorpusWriter(sink) as writer:
        for batch in _Pairs(graph, language, rewriter).of(batches):
            writer.write_batch(batch)
    return writer.count


class _Pairs:
    """Lays questions and answers out as corpus rows, a column at a time."""

    def __init__(self, graph: Graph, language: Language, rewriter: Rewriter | None) -> None:
        self._graph, self._language, self._rewriter = graph, language, rewriter
        self._rewrites: set[str] = set()
        self._domains = graph.coded("domain").renamed(_json)
        sources = graph.table["sources"].combine_chunks()
        self._sources = _lists(
            sources.value_lengths().to_numpy(),
            Coded.of(pc.fill_null(sources.flatten(), "")).renamed(_json).text(),
        )

    def of(self, batches: Iterator[Asked]) -> Iterator[pa.RecordBatch]:
        for asked in batches:
            count = len(asked.sizes)
            hashes = pa.py_buffer(asked.ids.astype(">u8").tobytes().hex().encode())
            hexes = pa.Array.from_buffers(pa.binary(16), count, [None, hashes]).cast(pa.string())
            rows = _records(
                pa.struct(SCHEMA),
                id=pc.binary_join_element_wise(PAIRS_CORPUS, hexes, "-"),
                corpus=pa.repeat(PAIRS_CORPUS, count),
                language=pa.repeat(self._language, count),
                split=asked.splits,
                turns=_lists(np.full(count, 2), self._turns(asked)),
                extra=self._extra(asked),
            )
            yield pa.RecordBatch.from_struct_array(rows)

    def _turns(self, asked: Asked) -> pa.Array:
        count, objects = len(asked.sizes), self._graph.objects(asked.rows)
        values = _lists(asked.sizes, objects)
        answers = pc.binary_join(values, wording(self._language).between_values)
        answers = pc.utf8_slice_codeunits(answers, 0, ANSWER_CHARACTERS)
        questions = self._rewritten(asked, values)
        triples = _records(
            _TRIPLES.value_type,
            subject=self._graph.coded("subject").take(asked.rows).text(),
            relation=self._graph.coded("relation").take(asked.rows).text(),
            object=objects,
        )
        alternating = np.arange(2 * count).reshape(2, count).T.ravel()
        return _records(
            _TURN,
            speaker=strings(["user", "bot"]).take(alternating // count),
            text=pa.concat_arrays([questions, answers]).take(alternating),
            knowledge=_lists(np.append(np.zeros(count, np.int32), asked.sizes)[alternating], triples),
        )

    def _extra(self, asked: Asked) -> pa.Array:
        per_triple = pc.binary_join(self._sources.take(asked.rows), ",")
        sources = pc.binary_join(_lists(asked.sizes, per_triple), "],[")
        domains = self._domains.take(asked.rows[np.cumsum(asked.sizes) - 1]).text()
        return pc.binary_join_element_wise('{"domain":', domains, ',"sources":[[', sources, "]]}", "")

    def _rewritten(self, asked: Asked, values: pa.Array) -> pa.Array:
        """A rewrite that loses the subject, gives the answer away or repeats another is dropped."""
        if self._rewriter is None:
            return asked.questions
        questions = asked.questions.to_pylist()
        rewrites = list(self._rewriter(list(questions)))
        if len(rewrites) != len(questions) or not all(isinstance(text, str) for text in rewrites):
            raise DataError(f"the rewriter must return one string for each of its {len(questions)} questions")
        candidates = zip(rewrites, asked.names.to_pylist(), values.to_pylist(), strict=True)
        for index, (rewrite, name, answers) in enumerate(candidates):
            text, subject = _plain(rewrite), _plain(name)
            rest = text.replace(subject, "\0")
            if rest != text and text not in self._rewrites and not any(_plain(a) in rest for a in answers):
                self._rewrites.add(text)
                questions[index] = rewrite.strip()
        return strings(questions)


def _plain(text: str) -> str:
    return fold(_QUOTES.sub("", text))


def _json(text: str) -> str:
    return msgspec.json.encode(text).decode()


def _lists(sizes: Ints, values: pa.Array) -> pa.Array:
    offsets = np.zeros(len(sizes) + 1, np.int32)
    np.cumsum(sizes, out=offsets[1:])
    return pa.ListArray.from_arrays(offsets, values, pa.list_(pa.field("element", values.type)))


def _records(shape: pa.StructType, **given: pa.Array) -> pa.Array:
    """Structs whose other fields are null, or empty where they are lists."""
    count = len(next(iter(given.values())))

    def blank(kind: pa.DataType) -> pa.Array:
        if pa.types.is_list(kind):
            return _lists(np.zeros(count, np.int32), pa.array([], kind.value_type))
        return pa.nulls(count, kind)

    columns = [given[field.name] if field.name in given else blank(field.type) for field in shape]
    return pa.StructArray.from_arrays(columns, fields=list(shape))
