"""The name under which a graph stores a relation."""

import re
from collections import Counter, defaultdict

import numpy as np

from mgcrs_data.graph.codes import Coded, Mask, distinct, strings
from mgcrs_data.graph.ontology import Ontology
from mgcrs_data.graph.sources.claims import Claims

_GAPS = re.compile(r"[\s_]+")


def name_relations(claims: Claims, chinese: Mask, ontology: Ontology) -> None:
    """Chinese rows take the ontology's names. Others keep the spelling that is commonest in their domain."""
    languages = Coded(chinese.view(np.int8), strings(["en", "zh"]))
    codes, kinds = distinct(claims.domain, claims.relation, languages)
    spellings: defaultdict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    counters = []
    for (domain, name, language), rows in zip(kinds, np.bincount(codes).tolist(), strict=True):
        relation = ontology.relation_in(domain, name)
        if relation and (language == "zh" or not ontology.general):
            name = relation.spelled(language)
        # A film's sheet may have both a Rating and a Score, and a book's a Genre and a Type.
        key = relation.name if relation and not ontology.is_general(name) else _GAPS.sub("", name.casefold())
        counters.append(spellings[domain, language, key])
        counters[-1][name] += rows
    names = Coded.of(strings([max(sorted(counter), key=counter.__getitem__) for counter in counters]))
    claims.relation = names.take(codes)
