"""Sources that are about something outside the ontology, such as a shop's books."""

import logging
import re
from collections import Counter, defaultdict

import numpy as np

from mgcrs_data.corpus.identity import bare
from mgcrs_data.graph.claims import Claims
from mgcrs_data.graph.cleaning import is_empty
from mgcrs_data.graph.codes import Coded, Ints, distinct
from mgcrs_data.graph.ontology import Ontology
from mgcrs_data.graph.sources.layout import layout

_DEFAULT_SHEET = re.compile(r", sheet (?:sheet|工作表)\s*\d*$", re.IGNORECASE)
log = logging.getLogger(__name__)


def unplaced_sources(claims: Claims, ontology: Ontology) -> list[Ints]:
    """The rows of each source that gives no domain and shows no sign of being of the ontology's.

    The sources with the most relations come first, so that a list of prices joins the table of books.
    """
    rows = np.flatnonzero(is_empty(claims.domain) & is_empty(claims.hint) & claims.standing())
    if not ontology.general or not len(rows):
        return []
    files = claims.file.take(rows)
    codes, kinds = distinct(files, claims.relation.take(rows))
    signs: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (file, relation), count in zip(kinds, np.bincount(codes).tolist(), strict=True):
        signs[file][_sign(relation, ontology)] += count
    sizes = Counter(file for file, _ in kinds)
    return [
        rows[files.where(file.__eq__)]
        for file, own in sorted(signs.items(), key=lambda entry: (-sizes[entry[0]], entry[0]))
        if own["ours"] <= own["foreign"] or own["ours"] + own["general"] < own["other"]
    ]


def place(claims: Claims, rows: Ints, ontology: Ontology) -> None:
    """Give a source the domains that other sources give most of its subjects, or else one of its own."""
    subjects, domains = claims.subject.codes, claims.domain.sorted()
    own = np.zeros(len(claims.subject.words), bool)
    own[subjects[rows]] = True
    elsewhere = own[subjects] & ~is_empty(domains) & claims.standing()
    # Many a book has a film of its name.
    if claims.relation.take(rows).where(lambda name: _sign(name, ontology) == "foreign").any():
        elsewhere &= ~domains.where(ontology.covers)
    if 2 * len(np.unique(subjects[elsewhere])) < own.sum():
        file = claims.file.take(rows[:1]).tolist()[0]
        log.info(f"{file} fits no domain of the ontology, so it is one: {_name(file)}; --domain sets another")
        claims.domain = domains.replaced(rows, Coded.constant(_name(file), len(rows)))
        return
    usual = np.bincount(domains.codes[elsewhere]).argmax()
    homes = np.full(len(own), usual, np.int32)
    for domain in [*np.unique(domains.codes[elsewhere]), usual]:
        homes[subjects[elsewhere & (domains.codes == domain)]] = domain
    claims.domain = domains.replaced(rows, Coded(homes[subjects[rows]], domains.words))


def _sign(relation: str, ontology: Ontology) -> str:
    if bare(relation) in layout().foreign_relations:
        return "foreign"
    return "general" if ontology.is_general(relation) else "ours" if ontology.relation(relation) else "other"


def _name(file: str) -> str:
    """`books` for `data/Books 2024.csv`, and for `shop.xlsx, sheet Books`."""
    path, _, sheet = _DEFAULT_SHEET.sub("", file).partition(", sheet ")
    stem = sheet or re.split(r"[/\\]", path)[-1].partition(".")[0]
    return " ".join(re.findall(r"[^\W\d_]{2,}", stem)).lower() or stem.strip() or "other"
