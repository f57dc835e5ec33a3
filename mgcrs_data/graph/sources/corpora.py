"""The triples of a converted corpus."""

from collections.abc import Iterator
from functools import cache

import msgspec

from mgcrs_data.corpus import Corpus, Dialogue
from mgcrs_data.corpus.identity import bare
from mgcrs_data.graph.oracle import sourced_triples
from mgcrs_data.graph.sources.claims import Claim, Claims
from mgcrs_data.graph.sources.cleaning import cleaning
from mgcrs_data.graph.sources.layout import Reading
from mgcrs_data.graph.values import parse_date


class _Extra(msgspec.Struct):
    domain: object = None


def corpus_claims(corpus: Corpus, reading: Reading) -> Claims:
    """A claim for each distinct triple of each dialogue, with that dialogue as its source."""
    return Claims.from_rows(_claims(corpus, reading))


def _claims(corpus: Corpus, reading: Reading) -> Iterator[Claim]:
    rules, plain, date = cleaning().corpus, cache(bare), cache(parse_date)
    name_keys, tastes = set(map(bare, rules.user_name_keys)), set(map(bare, rules.user_relations))
    for dialogue in corpus:
        profile = dialogue.profile_at(len(dialogue.turns))
        user = {*rules.user_subjects, *(bare(e.value) for e in profile if plain(e.key) in name_keys)}
        hint = _hint(dialogue, reading)
        for triple, source in sourced_triples(dialogue):
            rule = ""
            if plain(triple.subject) in user or plain(triple.relation) in tastes:
                rule = "about-the-user"
            elif plain(triple.subject) in rules.moment_subjects or len(date(triple.relation) or ()) == 3:
                rule = "about-the-moment"
            subject, relation, object_ = msgspec.structs.astuple(triple)
            yield Claim(subject, relation, object_, source, corpus.name, reading.domain, hint, rule=rule)


def _hint(dialogue: Dialogue, reading: Reading) -> str:
    try:
        domain = msgspec.json.decode(dialogue.extra, type=_Extra).domain
    except msgspec.DecodeError:
        return ""
    return reading.hint(domain) if isinstance(domain, str) else ""
