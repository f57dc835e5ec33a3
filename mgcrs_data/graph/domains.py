"""The domain of an entity whose source gives none."""

import logging

import numpy as np
import pyarrow.compute as pc

from mgcrs_data.graph.claims import Claims
from mgcrs_data.graph.cleaning import is_empty
from mgcrs_data.graph.codes import Coded, Ints, Mask, combined, strings
from mgcrs_data.graph.ontology import Ontology

UNKNOWN = "unknown"
_DOMINANT_SHARE = 0.9
log = logging.getLogger(__name__)


def fill_domains(claims: Claims, ontology: Ontology) -> None:
    """Give each such entity the domain that has most of its relations, and that other facts refer to.

    A tie goes to the domain that another source gives the name, then to the one that its file's name
    suggests, then to one that nearly all the entities with no tie have. What is left is `unknown`.
    """
    open_, standing = is_empty(claims.domain), claims.standing()
    rows = np.flatnonzero(open_ & standing)
    if not len(rows):
        return
    names = list(dict.fromkeys([d.name for d in ontology.domains] + claims.domain.words.to_pylist()))
    names = [name for name in names if name not in ("", UNKNOWN)] + [UNKNOWN]
    favoured = (_marked(claims, claims.hint, open_, names), _marked(claims, claims.domain, standing, names))
    votes = _own_votes(claims, rows, names, ontology)
    votes += _referred_to(claims, _choose(votes, favoured), names, ontology)
    chosen = _choose(votes, favoured)[claims.subject.codes[rows]]
    claims.domain = claims.domain.replaced(rows, Coded(chosen, strings(names)))
    count = np.count_nonzero(np.bincount(claims.subject.codes[rows]))
    log.info(f"{count:,} entities have no domain in their source, so it is inferred; --domain sets one")


def _own_votes(claims: Claims, rows: Ints, names: list[str], ontology: Ontology) -> Ints:
    """For each subject and domain, how many of the subject's relations the domain lists."""
    listed = {domain.name: set(map(ontology.relation_name, domain.relations)) for domain in ontology.domains}
    once = rows[np.unique(combined(claims.subject, claims.relation)[rows], return_index=True)[1]]
    subjects, relations = claims.subject.codes[once], claims.relation.take(once)
    votes = np.zeros((len(claims.subject.words), len(names)), np.int16)
    for column, name in enumerate(names):
        votes[:, column] = np.bincount(
            subjects[relations.where(listed.get(name, set()).__contains__)], minlength=len(votes)
        )
    return votes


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


def _marked(claims: Claims, column: Coded, rows: Mask, names: list[str]) -> Mask:
    """For each subject and domain, whether one of these rows has them both."""
    marks = np.zeros((len(claims.subject.words), len(names)), bool)
    for code, word in enumerate(column.words.to_pylist()):
        if word in names:
            marks[claims.subject.codes[rows & (column.codes == code)], names.index(word)] = True
    return marks
