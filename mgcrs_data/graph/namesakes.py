"""Entities that share a name and differ in id or year."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Collection

import numpy as np
import pyarrow.compute as pc

from mgcrs_data.graph.claims import Claims
from mgcrs_data.graph.cleaning import is_empty
from mgcrs_data.graph.codes import Coded, combined, mask, strings

Identity = tuple[str, str]
"""An id and a year; either may be empty."""

# TG-ReDial writes the year 0 where it is unknown.
_YEAR = r"\s*[(（](\d{4}|0)[)）]$"
_DATED = re.compile(rf"(.*?\S){_YEAR}", re.DOTALL)
log = logging.getLogger(__name__)


def split_year(name: str) -> tuple[str, str]:
    """`英雄(2002)` as its title and its year."""
    match = _DATED.match(name)
    return (match[1], match[2].lstrip("0")) if match else (name, "")


def qualify(claims: Claims) -> None:
    """Rename namesakes to `title(year)`, or to `title(id)` where the year does not tell them apart."""
    identified = ~(is_empty(claims.id) & is_empty(claims.year))
    if not identified.any():
        return
    dated = mask(pc.match_substring_regex(claims.subject.words, _YEAR))[claims.subject.codes]
    rows = np.flatnonzero((identified | dated) & claims.standing())
    columns = [column.take(rows) for column in (claims.domain, claims.subject, claims.id, claims.year)]
    _, first, inverse = np.unique(combined(*columns), return_index=True, return_inverse=True)
    records = list(zip(*(column.take(first).tolist() for column in columns), strict=True))
    known = {(domain, name) for domain, name, id_, year in records if id_ or year}

    places = []
    namesakes: defaultdict[tuple[str, str], set[Identity]] = defaultdict(set)
    for domain, name, id_, year in records:
        # A long table's 英雄(2002) is the film that a wide table calls 英雄 and dates 2002.
        if not (id_ or year) and (domain, split_year(name)[0]) in known:
            name, year = split_year(name)
        places.append(((domain, name), (id_, year)))
        namesakes[domain, name].add((id_, year))
    suffixes = {entity: _suffixes(found) for entity, found in namesakes.items() if len(found) > 1}
    if shared := sum(map(bool, suffixes.values())):
        log.info(f"{shared:,} names stand for several entities, which get their year or id as a qualifier")
    names = [entity[1] + suffixes.get(entity, {}).get(identity, "") for entity, identity in places]
    claims.subject = claims.subject.replaced(rows, Coded(inverse.astype(np.int32), strings(names)))


def _suffixes(identities: Collection[Identity]) -> dict[Identity, str]:
    entity_of = _entities(identities)
    entities = set(entity_of.values())
    if len(entities) == 1:
        return {}
    years = Counter(year for _, year in entities)
    return {
        identity: f"({year if year and (years[year] == 1 or not id_) else id_})"
        for identity, (id_, year) in entity_of.items()
    }


def _entities(identities: Collection[Identity]) -> dict[Identity, Identity]:
    """One id is one entity. A year alone joins the only id of that year, or the only id if it has none."""
    year_of: dict[str, str] = {}
    for id_, year in sorted(identities):
        if id_:
            year_of[id_] = year_of.get(id_) or year
    entity_of = {(id_, year): (id_, year_of[id_]) for id_, year in identities if id_}
    loose = [year for id_, year in identities if year and not id_]
    for year in loose:
        owners = [id_ for id_ in year_of if year_of[id_] == year]
        if not owners and len(loose) == 1 and list(year_of.values()) == [""]:
            owners = list(year_of)
        entity_of["", year] = (owners[0], year_of[owners[0]]) if len(owners) == 1 else ("", year)
    return entity_of
