"""The items of the two reviews that ask for 0 or 1: of whole dialogues, and of a sample of triples."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from mgcrs_data.annotate.forms import display
from mgcrs_data.annotate.items import key_of
from mgcrs_data.annotate.items.gold import GoldTable, gold_rows
from mgcrs_data.annotate.ledger_schema import Item, Language, Subject
from mgcrs_data.corpus import Dialogue
from mgcrs_data.errors import DataError
from mgcrs_data.graph import Graph

_FACT = ("subject", "relation", "object")


def quality_items(dialogues: Sequence[Dialogue], language: Language, gold: GoldTable) -> list[Item]:
    items = {
        d.id: Item(key_of("quality", d.id), display.conversation(d, language, setting=True), (Subject(d.id),))
        for d in dialogues
    }
    for where, cells, answer in gold_rows(gold, "quality", ["dialogue"]):
        if (id_ := cells["dialogue"]) not in items:
            raise DataError(f"{where}: the corpus has no dialogue {id_}")
        items[id_] = replace(items[id_], gold=answer)
    return list(items.values())


def triple_items(graph: Graph, language: Language, size: int, seed: int, gold: GoldTable) -> list[Item]:
    """A uniform sample. With one seed, a smaller sample is the start of a larger one."""
    lots = np.random.PCG64(seed).random_raw(len(graph))
    rows = graph.table.take(np.argsort(lots, kind="stable")[:size]).to_pylist()
    triples = (tuple(row[name] for name in ("domain", *_FACT)) for row in rows)
    items = {triple: _triple_item(graph, triple, language, (Subject(triple=triple),)) for triple in triples}
    for _, cells, answer in gold_rows(gold, "triples", _FACT, ["domain"]):
        # A gold item with no domain, or with its own spelling of a relation, would stand out.
        domains = graph.coded("domain").take(graph.rows_of(cells["subject"])[:1]).tolist()
        domain = graph.ontology.domain_name(cells["domain"] or "".join(domains))
        triple = (domain, cells["subject"], _as_stored(graph, cells["relation"]), cells["object"])
        items[triple] = replace(items.get(triple) or _triple_item(graph, triple, language, ()), gold=answer)
    return list(items.values())


def _as_stored(graph: Graph, relation: str) -> str:
    """The graph's own spelling of a relation."""
    name = graph.ontology.relation_name
    stored: list[str] = graph.coded("relation").words.to_pylist()
    return next((own for own in stored if name(own) == name(relation)), name(relation))


def _triple_item(
    graph: Graph, triple: tuple[str, ...], language: Language, subjects: tuple[Subject, ...]
) -> Item:
    domain, subject, relation, value = triple
    if kind := graph.ontology.domain(domain):
        domain = getattr(kind, language) or domain
    relation = graph.ontology.spelled(relation, language)
    return Item(key_of(triple), display.fact((domain, subject, relation, value), language), subjects)
