"""From claims to distinct triples: duplicates merge, and disagreements drop out."""

from collections.abc import Iterator
from functools import cache

import numpy as np
import pyarrow as pa

from mgcrs_data.graph.codes import Coded, Ints, bounds, combined, firsts
from mgcrs_data.graph.ontology import Ontology, Relation
from mgcrs_data.graph.sources.claims import Claims
from mgcrs_data.graph.sources.cleaning import is_empty
from mgcrs_data.graph.store import SCHEMA
from mgcrs_data.graph.values import Date, contradict, value_of

_CONFLICT, _LESS_PRECISE = -1, -2


def merge(claims: Claims, ontology: Ontology) -> pa.Table:
    """The graph's rows, sorted, so that the order of the sources does not show in them."""
    for name in ("domain", "subject", "relation", "object", "source"):
        setattr(claims, name, getattr(claims, name).sorted())
    rows = np.flatnonzero(claims.standing())
    key = (claims.domain, claims.subject, claims.relation)
    rows = rows[np.argsort(combined(*key, claims.object)[rows])]
    objects = _settled(claims, rows, ontology)
    claims.reject(rows[objects == _CONFLICT], "conflict")
    claims.reject(rows[objects == _LESS_PRECISE], "less-precise")

    rows, objects = rows[objects >= 0], objects[objects >= 0]
    columns = [*(column.take(rows) for column in key), Coded(objects, claims.object.words)]
    sources = claims.source.take(rows)
    order = np.argsort(combined(*columns, sources), kind="stable")
    new_triple = firsts(*(column.codes[order] for column in columns))
    new_source = new_triple | firsts(sources.codes[order])
    offsets = pa.array(bounds(new_triple[new_source]), pa.int32())
    lists = pa.ListArray.from_arrays(offsets, sources.take(order[new_source]).text(), SCHEMA[-1].type)
    return pa.table([*(column.take(order[new_triple]).text() for column in columns), lists], schema=SCHEMA)


def _settled(claims: Claims, rows: Ints, ontology: Ontology) -> Ints:
    """For sorted rows: the code of the object that each comes to stand for, or why it falls."""
    new_group = firsts(*(column.codes[rows] for column in (claims.domain, claims.subject, claims.relation)))
    new_triple = new_group | firsts(claims.object.codes[rows])
    triples, starts = rows[new_triple], bounds(new_group[new_triple])
    objects, relation_codes = claims.object.codes[triples], claims.relation.codes[triples]
    relations = [ontology.relation(name) for name in claims.relation.words.to_pylist()]

    # Only where a subject has several spellings for a relation is there anything to parse.
    compared = np.array([bool(r and (not r.many or r.kind in ("date", "number"))) for r in relations], bool)
    sizes = np.diff(starts)
    disputed = (sizes > 1) & compared[relation_codes[starts[:-1]]]
    members = np.flatnonzero(np.repeat(disputed, sizes))
    texts = claims.object.take(triples[members]).tolist()
    codes, kinds = objects[members].tolist(), relation_codes[members].tolist()

    known = {code: relation for code, relation in enumerate(relations) if relation}
    parse = cache(lambda text, kind: value_of(text, known[kind]))
    values = list(map(parse, texts, kinds, strict=True))
    # Rows with a year have been sorted among their namesakes, so their several dates are those of one work.
    of_one_work = np.logical_and.reduceat(~is_empty(claims.year)[rows], np.flatnonzero(new_group))
    verdicts: list[int] = []
    for size, releases in zip(sizes[disputed].tolist(), of_one_work[disputed].tolist(), strict=True):
        group = slice(len(verdicts), len(verdicts) + size)
        verdicts += _settle(codes[group], values[group], known[kinds[group.start]], releases)
    objects[members] = verdicts
    settled: Ints = objects[np.cumsum(new_triple) - 1]
    return settled


def _settle(
    codes: list[int], values: list[Date | float | str], relation: Relation, releases: bool
) -> Iterator[int]:
    """Equal values take the first spelling. A year does not contradict a day of that year."""
    spelling = dict(zip(values[::-1], codes[::-1], strict=True))
    vague = {value[:n] for value in spelling if isinstance(value, tuple) for n in range(1, len(value))}
    conflict = not (releases and relation.tells_apart) and contradict(spelling.keys() - vague, relation)
    for value in values:
        yield _CONFLICT if conflict else _LESS_PRECISE if value in vague else spelling[value]
