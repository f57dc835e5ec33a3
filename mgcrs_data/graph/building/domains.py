"""The domain of an entity whose source gives none."""

import logging

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mgcrs_data.graph.building.own_domains import place, unplaced_sources
from mgcrs_data.graph.codes import Coded, Ints, Mask, combined, strings
from mgcrs_data.graph.ontology import UNKNOWN, Ontology
from mgcrs_data.graph.sources.claims import Claims
from mgcrs_data.graph.sources.cleaning import is_empty

_DOMINANT_SHARE = 0.9
log = logging.getLogger(__name__)


def fill_domains(claims: Claims, ontology: Ontology) -> None:
    """Give a domain to every claim that has none."""
    open_, sources = is_empty(claims.domain), unplaced_sources(claims, ontology)
    for _, rows in sources:
        open_[rows] = False
    _infer(claims, open_, ontology)
    for source, rows in sources:
        place(claims, source, rows, ontology)


def _infer(claims: Claims, open_: Mask, ontology: Ontology) -> None:
    """Give each such entity the domain that has most of its relations, and that other facts refer to.

    A tie goes to the domain that another source gives the name, then to the one that its file's name
    suggests, then to one that nearly all the entities with no tie have. What is left is `unknown`.
    """
    standing = claims.standing()
    rows = np.flatnonzero(open_ & standing)
    if not len(rows):
        return
    names = list(dict.fromkeys([d.name for d in ontology.domains] + claims.domain.words.to_pylist()))
    names = [name for name in names if name not in ("", UNKNOWN)] + [UNKNOWN]
    hinted = _marked(claims.subject, claims.hint, open_, names)
    favoured = (hinted, _marked(claims.subject, claims.domain, standing, names))
    # A year and a rating do not make films of the rows of songs.csv.
    voting = rows[(is_empty(claims.hint) | ~claims.relation.where(ontology.is_general))[rows]]
    relations = claims.relation.take(voting).renamed(ontology.relation_name)
    votes = _votes(claims.subject.take(voting), relations, names, ontology)
    votes += _referred_to(claims, _choose(votes, favoured), names, ontology)
    chosen = _choose(votes, favoured)[claims.subject.codes[rows]]
    _separate_works(claims, rows, chosen, names, ontology)
    claims.domain = claims.domain.replaced(rows, Coded(chosen, strings(names)))
    count = np.count_nonzero(np.bincount(claims.subject.codes[rows]))
    log.info(f"{count:,} entities have no domain in their source, so it is inferred; --domain sets one")


def _votes(subjects: Coded, relations: Coded, names: list[str], ontology: Ontology) -> Ints:
    """For each subject and domain, how many of the subject's relations the domain lists."""
    listed = {domain.name: set(map(ontology.relation_name, domain.relations)) for domain in ontology.domains}
    once = np.unique(combined(subjects, relations), return_index=True)[1]
    voters, relations = subjects.codes[once], relations.take(once)
    votes = np.zeros((len(subjects.words), len(names)), np.int16)
    for column, name in enumerate(names):
        in_domain = relations.where(listed.get(name, set()).__contains__)
        votes[:, column] = np.bincount(voters[in_domain], minlength=len(votes))
    return votes


def _separate_works(claims: Claims, rows: Ints, chosen: Ints, names: list[str], ontology: Ontology) -> None:
    """A film in one source and a song of its title in another are two works: their credits show it."""
    works = np.array([bool((domain := ontology.domain(name)) and domain.titles) for name in names])
    sources = Coded.of(pa.array(combined(claims.subject, claims.file, claims.hint)[rows]))
    relations = claims.relation.take(rows).renamed(ontology.relation_name)
    credits_ = relations.where(lambda name: (found := ontology.relation(name)) and found.kind == "entity")
    votes = _votes(sources.take(credits_), relations.take(credits_), names, ontology) * works
    hinted = _marked(sources, claims.hint.take(rows), credits_, names) & (votes > 0)
    own = _choose(votes, (hinted,))[sources.codes]
    misfit = votes.any(axis=1)[sources.codes] & (votes[sources.codes, chosen] == 0)
    moved = (works[chosen] | (chosen == len(names) - 1)) & (misfit | hinted[sources.codes, own])
    chosen[moved] = own[moved]


def _referred_to(claims: Claims, guesses: Ints, names: list[str], ontology: Ontology) -> Mask:
    """What a star sings is a song, and who sings a song is a star: a target other than the referrer's."""
    marks = np.zeros((len(guesses), len(names)), bool)
    subject_of = pc.fill_null(pc.index_in(claims.object.words, claims.subject.words), -1).to_numpy()
    for code, name in enumerate(claims.relation.words.to_pylist()):
        if (relation := ontology.relation(name)) and relation.targets:
            rows = np.flatnonzero(claims.relation.codes == code)
            referred, referrers = subject_of[claims.object.codes[rows]], guesses[claims.subject.codes[rows]]
            for target in (names.index(ontology.domain_name(target)) for target in relation.targets):
                elsewhere = (referrers != target) | (len(relation.targets) == 1)
                marks[referred[(referred >= 0) & elsewhere], target] = True
    return marks


def _choose(votes: Ints, favoured: tuple[Mask, ...]) -> Ints:
    """The last column is `unknown`. Of `favoured`, later ones count for more."""
    best, informed = votes == votes.max(axis=1, keepdims=True), votes.any(axis=1, keepdims=True)
    clear = best & (best.sum(axis=1, keepdims=True) == 1)
    weights = (best & informed) * clear.sum(axis=0, dtype=np.int32)
    dominant = weights > _DOMINANT_SHARE * weights.sum(axis=1, keepdims=True)
    chosen = np.full(len(votes), votes.shape[1] - 1, np.int32)
    for preference in (dominant, *(best & marks for marks in favoured)):
        decided = preference.any(axis=1)
        chosen[decided] = preference[decided].argmax(axis=1)
    return chosen


def _marked(subjects: Coded, column: Coded, rows: Mask, names: list[str]) -> Mask:
    """For each subject and domain, whether one of these rows has them both."""
    marks = np.zeros((len(subjects.words), len(names)), bool)
    for code, word in enumerate(column.words.to_pylist()):
        if word in names:
            marks[subjects.codes[rows & (column.codes == code)], names.index(word)] = True
    return marks
