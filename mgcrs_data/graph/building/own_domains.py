"""Sources that are about something outside the ontology, such as a shop's books."""

import logging
import re
from collections import Counter, defaultdict
from pathlib import PurePath

import numpy as np

from mgcrs_data.corpus.identity import bare
from mgcrs_data.graph.codes import Coded, Ints, distinct
from mgcrs_data.graph.ontology import UNKNOWN, Ontology
from mgcrs_data.graph.sources.claims import Claims
from mgcrs_data.graph.sources.cleaning import is_empty
from mgcrs_data.graph.sources.layout import layout

_DEFAULT_SHEET = re.compile(r", sheet (?:sheet|工作表)\s*\d*$", re.IGNORECASE)
_MOST_TABLES_A_FOLDER = 20
log = logging.getLogger(__name__)


def unplaced_sources(claims: Claims, ontology: Ontology) -> list[tuple[str, Ints]]:
    """The name and rows of each source that gives no domain and shows no sign of being of the ontology's.

    The sources with the most relations come first, so that a list of prices joins the table of books.
    """
    rows = np.flatnonzero(is_empty(claims.domain) & is_empty(claims.hint) & claims.standing())
    if not ontology.general or not len(rows):
        return []
    # A folder with a file for each book is one source.
    folder = {file: str(PurePath(file).parent) for file in claims.file.words.to_pylist()}
    tables = Counter(folder.values())
    sources = claims.file.take(rows).renamed(
        lambda file: folder[file] if tables[folder[file]] > _MOST_TABLES_A_FOLDER else file
    )
    codes, kinds = distinct(sources, claims.relation.take(rows))
    signs: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (source, relation), count in zip(kinds, np.bincount(codes).tolist(), strict=True):
        signs[source][_sign(relation, ontology)] += count
    sizes = Counter(source for source, _ in kinds)
    return [
        (source, rows[sources.where(source.__eq__)])
        for source, own in sorted(signs.items(), key=lambda entry: (-sizes[entry[0]], entry[0]))
        if not _is_ours(own)
    ]


def place(claims: Claims, source: str, rows: Ints, ontology: Ontology) -> None:
    """Give a source the domains that other sources give most of its subjects, or else one of its own."""
    subjects, domains, relations = claims.subject.codes, claims.domain.sorted(), claims.relation.take(rows)
    own = np.zeros(len(claims.subject.words), bool)
    own[subjects[rows]] = True
    elsewhere = own[subjects] & ~is_empty(domains) & claims.standing()
    # Many a book has a film of its name.
    if relations.where(lambda name: _sign(name, ontology) == "foreign").any():
        elsewhere &= ~domains.where(ontology.covers)
    if 2 * len(np.unique(subjects[elsewhere])) < own.sum():
        name = UNKNOWN if relations.where(lambda name: _says_nothing(name, ontology)).all() else _name(source)
        log.info(f"{source} fits no domain of the ontology, so its domain is {name}; --domain sets another")
        claims.domain = domains.replaced(rows, Coded.constant(name, len(rows)))
        return
    usual = np.bincount(domains.codes[elsewhere]).argmax()
    homes = np.full(len(own), usual, np.int32)
    for domain in [*np.unique(domains.codes[elsewhere]), usual]:
        homes[subjects[elsewhere & (domains.codes == domain)]] = domain
    claims.domain = domains.replaced(rows, Coded(homes[subjects[rows]], domains.words))


def _sign(name: str, ontology: Ontology) -> str:
    if bare(name) in layout().foreign_relations:
        return "foreign"
    if ontology.is_general(name):
        return "general"
    if (relation := ontology.relation(name)) is None:
        return "other"
    return "credit" if relation.kind == "entity" else "ours"


def _is_ours(signs: Counter[str]) -> bool:
    """A director shows a film. Games have release dates too, so those must outweigh the unknown relations."""
    telling = signs["credit"] + signs["ours"]
    if signs["credit"] > signs["foreign"]:
        return telling + signs["general"] >= signs["other"]
    return telling > signs["other"] + signs["foreign"]


def _says_nothing(name: str, ontology: Ontology) -> bool:
    """A genre or a description fits any domain, and has no range that could be wrong for one."""
    relation = ontology.relation(name)
    return relation is not None and relation.kind == "text" and ontology.is_general(name)


def _name(file: str) -> str:
    """`books` for `data/Books 2024.csv`, and for `shop.xlsx, sheet Books`."""
    path, _, sheet = _DEFAULT_SHEET.sub("", file).partition(", sheet ")
    stem = sheet or PurePath(path).name.partition(".")[0]
    return " ".join(re.findall(r"[^\W\d_]{2,}", stem)).lower() or stem.strip() or "other"
