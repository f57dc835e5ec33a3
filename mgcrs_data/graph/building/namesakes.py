"""Which rows of one name are about one entity, and the qualifiers that tell the others apart."""

import logging
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from mgcrs_data.corpus.identity import bare
from mgcrs_data.graph.codes import Coded, distinct, mask, strings
from mgcrs_data.graph.names import YEAR_QUALIFIER, split_year
from mgcrs_data.graph.ontology import Ontology
from mgcrs_data.graph.sources.claims import Claims
from mgcrs_data.graph.sources.cleaning import is_empty
from mgcrs_data.graph.sources.layout import layout

_YEARS_ABROAD = 2
"""How long after its first release a work usually reaches other countries."""
_MATCHES_PER_CLASH = 9
_MOST_CANDIDATES = 50
log = logging.getLogger(__name__)


class _Record(NamedTuple):
    """What a source says to tell an entity from its namesakes."""

    domain: str
    title: str
    file: str
    id: str
    year: str


@dataclass(eq=False)
class _Entity:
    """`ids` has an id for each numbering, which one or more files share."""

    records: list[_Record] = field(default_factory=list)
    ids: dict[str, str] = field(default_factory=dict)
    years: set[int] = field(default_factory=set)
    makers: set[str] = field(default_factory=set)

    def absorb(self, other: _Entity) -> None:
        self.records += other.records
        self.ids = other.ids | self.ids
        self.years |= other.years
        self.makers |= other.makers

    def signs(self, reach: int) -> list[list[Hashable]]:
        """What it would share with another record of itself, the surest first."""
        near = [year + step for year in self.years for step in range(-reach, reach + 1)]
        return [[*self.ids.items()], [*self.years], [*self.makers], [*near], [None]]

    def differs(self, other: _Entity, reach: int) -> bool:
        if shared := self.ids.keys() & other.ids:
            return any(self.ids[numbering] != other.ids[numbering] for numbering in shared)
        if self.makers and other.makers:
            return self.makers.isdisjoint(other.makers)
        return min((abs(a - b) for a in self.years for b in other.years), default=0) > reach


def qualify(claims: Claims, ontology: Ontology) -> None:
    """Rename namesakes to `title(year)`, or to `title(id)` where the year does not tell them apart."""
    identified = ~(is_empty(claims.id) & is_empty(claims.year))
    if not identified.any():
        return
    dated = mask(pc.match_substring_regex(claims.subject.words, YEAR_QUALIFIER))[claims.subject.codes]
    rows = np.flatnonzero((identified | dated) & claims.standing())
    columns = (claims.domain, claims.subject, claims.file, claims.id, claims.year)
    codes, found = distinct(*(column.take(rows) for column in columns))
    known = {(domain, name) for domain, name, _, id_, year in found if id_ or year}
    records = [_undated(_Record(*fields), known) for fields in found]
    by_title: defaultdict[tuple[str, str], set[_Record]] = defaultdict(set)
    for record in records:
        by_title[record.domain, record.title].add(record)

    makers: defaultdict[_Record, set[str]] = defaultdict(set)
    credits_ = claims.relation.take(rows).where(lambda name: ontology.relation_name(name) in layout().makers)
    credits_ &= np.array([len(by_title[record.domain, record.title]) > 1 for record in records], bool)[codes]
    for code, name in zip(codes[credits_].tolist(), claims.object.take(rows[credits_]).tolist(), strict=True):
        makers[records[code]].add(bare(name))

    numberings, qualifiers = _numberings(records), dict[_Record, str]()
    for (domain, _), namesakes in by_title.items():
        if len(namesakes) > 1 and len({(numberings[r.file], r.id) if r.id else r for r in namesakes}) > 1:
            # A car or a wine of the next year is another one.
            reach = _YEARS_ABROAD if ontology.covers(domain) else 0
            qualifiers.update(_qualifiers(_entities(namesakes, numberings, makers, reach)))
    if shared := len({record[:2] for record in qualifiers}):
        log.info(f"{shared:,} names stand for several entities, which get their year or id as a qualifier")
    names = [record.title + qualifiers.get(record, "") for record in records]
    claims.subject = claims.subject.replaced(rows, Coded(codes, strings(names)))


def _undated(record: _Record, known: set[tuple[str, str]]) -> _Record:
    """A long table's 英雄(2002) is the film that a wide table calls 英雄 and dates 2002."""
    if record.id or record.year or (record.domain, split_year(record.title)[0]) not in known:
        return record
    title, year = split_year(record.title)
    return record._replace(title=title, id=year, year=year)


def _numberings(records: Iterable[_Record]) -> dict[str, str]:
    """For each file, the first file that gives the same titles the same ids. Most number their rows apart."""
    titles: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for record in sorted(record for record in records if record.id):
        titles[record.file][record.id] = record.title
    seen: dict[str, dict[str, str]] = {}
    first = {}
    for file, own in sorted(titles.items()):
        first[file] = next((name for name, other in seen.items() if _agree(own, other)), file)
        seen.setdefault(first[file], {}).update(own)
    return first


def _agree(titles: dict[str, str], others: dict[str, str]) -> bool:
    same = Counter(titles[id_] == others[id_] for id_ in titles.keys() & others.keys())
    return same[True] > _MATCHES_PER_CLASH * same[False]


def _entities(
    records: Iterable[_Record], numberings: dict[str, str], makers: dict[_Record, set[str]], reach: int
) -> list[_Entity]:
    """One id in a table is one entity. Each table's entities then join those of the tables before it."""
    tables: dict[tuple[bool, str], defaultdict[str, _Entity]] = {}
    for record in sorted(records):
        ids = {numberings[record.file]: record.id} if record.id else {}
        own = _Entity([record], ids, {int(record.year)} if record.year else set(), set(makers[record]))
        table = tables.setdefault((not record.id, record.file), defaultdict(_Entity))
        # A table without ids may have a row for each country's release.
        earlier = (str(int(record.year or 0) - step) for step in range(1, reach + 1) if not record.id)
        key = next((k for k in earlier if k in table and not table[k].differs(own, reach)), None)
        table[key or record.id or record.year].absorb(own)
    entities: list[_Entity] = []
    for _, table in sorted(tables.items()):
        entities += _join(list(table.values()), entities, reach)
    return entities


def _join(newcomers: list[_Entity], entities: list[_Entity], reach: int) -> list[_Entity]:
    """Join each pair that has a sign in common and no rival for it. Returns the newcomers that are left."""
    for level in range(len(_Entity().signs(0))):
        if not (newcomers and entities):
            break
        holders = defaultdict(list)
        for entity in entities:
            for sign in entity.signs(0)[level]:
                holders[sign].append(entity)
        matches = {}
        for new in newcomers:
            candidates = (entity for sign in new.signs(reach)[level] for entity in holders[sign])
            matches[new] = {e for e in islice(candidates, _MOST_CANDIDATES) if not e.differs(new, reach)}
        wanted = Counter(entity for found in matches.values() for entity in found)
        pairs = {new: e for new, found in matches.items() for e in found if len(found) == wanted[e] == 1}
        for new, entity in pairs.items():
            entity.absorb(new)
        taken = set(pairs.values())
        newcomers = [new for new in newcomers if new not in pairs]
        entities = [entity for entity in entities if entity not in taken]
    return newcomers


def _qualifiers(entities: list[_Entity]) -> Iterator[tuple[_Record, str]]:
    """The first of its year, its id, and its id and file that an entity shares with no other."""
    if len(entities) == 1:
        return
    choices = []
    for entity in entities:
        year, (_, _, file, id_, _) = str(min(entity.years, default="")), entity.records[0]
        choices.append([year, id_, f"{id_} {PurePosixPath(file).name}"] if id_ else [year])
    uses = Counter(choice for own in choices for choice in set(own))
    for entity, own in zip(entities, choices, strict=True):
        if qualifier := next((choice for choice in own if choice and uses[choice] == 1), own[-1]):
            yield from ((record, f"({qualifier})") for record in entity.records)
