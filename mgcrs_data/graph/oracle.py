"""Which dialogues a triple came from, so that a run on a test set's own answers can be told apart."""

import re
from collections.abc import Iterable
from itertools import chain

import msgspec
import numpy as np
import pyarrow.compute as pc

from mgcrs_data.corpus import Dialogue, Triple
from mgcrs_data.corpus.identity import fingerprint
from mgcrs_data.corpus.model import PAIRS_CORPUS
from mgcrs_data.errors import DataError
from mgcrs_data.graph.codes import Coded
from mgcrs_data.graph.graph import Graph

_DIALOGUE = re.compile(r"dialogue:.*#([0-9a-f]{32})", re.DOTALL)


class _PairExtra(msgspec.Struct):
    """The `extra` of a KB-QA pair: one list of sources for each triple of its answer."""

    domain: str = ""
    sources: list[list[str]] = []


def dialogue_source(dialogue: Dialogue) -> str:
    """The entry of `sources` for a dialogue. The id is for people; the hash of its text identifies it."""
    return f"dialogue:{dialogue.id}#{_text_hash(dialogue)}"


def triples_only_from(graph: Graph, dialogues: Iterable[Dialogue]) -> int:
    """How many triples of the graph have these dialogues as their only sources."""
    texts = set(map(_text_hash, dialogues))
    sources = graph.table["sources"]
    flat = Coded.of(pc.fill_null(pc.list_flatten(sources), ""))
    rows = np.repeat(np.arange(len(graph)), pc.list_value_length(sources).to_numpy())
    inside = flat.where(lambda source: _is_from(source, texts))
    return len(np.setdiff1d(rows[inside], rows[~inside]))


def pair_triples_only_from(pairs: Iterable[Dialogue], dialogues: Iterable[Dialogue]) -> int:
    """The same count for the distinct triples of KB-QA pairs. Other dialogues among them are passed over."""
    texts = set(map(_text_hash, dialogues))
    found: set[tuple[str, Triple]] = set()
    for pair in pairs:
        if pair.corpus == PAIRS_CORPUS and "dialogue:" in pair.extra:
            for domain, triple, sources in _answer(pair):
                if sources and all(_is_from(source, texts) for source in sources):
                    found.add((domain, triple))
    return len(found)


def sourced_triples(dialogue: Dialogue) -> list[tuple[Triple, str]]:
    """Each distinct triple of a dialogue, with its source. A KB-QA pair hands on those of its graph."""
    if dialogue.corpus == PAIRS_CORPUS:
        return [(triple, source) for _, triple, sources in _answer(dialogue) for source in sources]
    triples = dict.fromkeys(chain(dialogue.knowledge, *(turn.knowledge for turn in dialogue.turns)))
    source = dialogue_source(dialogue)
    return [(triple, source) for triple in triples]


def _answer(pair: Dialogue) -> list[tuple[str, Triple, list[str]]]:
    triples = (triple for turn in pair.turns for triple in turn.knowledge)
    try:
        extra = msgspec.json.decode(pair.extra, type=_PairExtra)
        return [(extra.domain, *sourced) for sourced in zip(triples, extra.sources, strict=True)]
    except (msgspec.DecodeError, ValueError) as error:
        raise DataError(f"the pair {pair.id} does not list one set of sources a triple") from error


def _text_hash(dialogue: Dialogue) -> str:
    return fingerprint(turn.text for turn in dialogue.turns).hex()


def _is_from(source: str, texts: set[str]) -> bool:
    match = _DIALOGUE.fullmatch(source)
    return match is not None and match[1] in texts
