"""Which claims are Chinese, English or Japanese."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mgcrs_data.graph.codes import Coded, Ints, Mask, mask
from mgcrs_data.graph.ontology import Language, Ontology, Relation
from mgcrs_data.graph.sources.claims import Claims
from mgcrs_data.graph.sources.cleaning import cleaning
from mgcrs_data.graph.values import value_of

_CHINESE_SHARE = 0.25
_LOWER_CASE_WORD = re.compile(r"\b[a-z]+\b")


def language_of(names: pa.Array) -> Language:
    return "zh" if _has_han(names).sum() >= _CHINESE_SHARE * len(names) else "en"


def chinese_rows(claims: Claims) -> Mask:
    """The claims about entities that some source describes in Chinese."""
    subject, files = claims.subject, claims.file.codes
    chinese = _of_subjects(subject, _in_chinese(claims.relation))
    if not chinese.all():
        # JSON from a Chinese site has English keys, and a corpus may hold dialogues in both languages.
        named = _in_chinese(subject)
        rows = np.flatnonzero((np.bincount(files, named) >= _CHINESE_SHARE * np.bincount(files))[files])
        values = claims.object.take(rows).text()
        english = _has_latin(subject.words) & _of_subjects(subject, rows[_has_latin(values)])
        english &= ~_of_subjects(subject, rows[named[rows] | _has_han(values)])
        chinese |= _of_subjects(subject, rows) & ~english
    return chinese[subject.codes]


def keep_chinese(claims: Claims, ontology: Ontology) -> None:
    """Drop Japanese entries, English text, and entities that are described in English alone."""
    subject, object_ = claims.subject, claims.object
    japanese = _japanese(subject.words)[subject.codes] | _japanese(object_.words)[object_.codes]
    claims.reject(japanese, "language-japanese")
    english = _english(object_.words)[object_.codes]
    text = english.copy()
    for code in np.unique(claims.relation.codes[english]).tolist():
        relation = ontology.relation(claims.relation.words[code].as_py())
        rows = np.flatnonzero(english & (claims.relation.codes == code))
        values = object_.take(rows).tolist()
        # `June 25, 2004` is a date in any language.
        english[rows] = [not relation or isinstance(value_of(value, relation), str) for value in values]
        text[rows] = english[rows] & [not _is_a_name(value, relation) for value in values]
    claims.reject(text | _english_entities(claims, english, ontology), "language-english")


def _is_a_name(value: str, relation: Relation | None) -> bool:
    if relation:
        return relation.kind in ("entity", "name")
    return len(_LOWER_CASE_WORD.findall(value)) < cleaning().language.sentence_words


def _english_entities(claims: Claims, english_value: Mask, ontology: Ontology) -> Mask:
    """Those with an English name and English values, of which nothing is said in Chinese."""
    subject, latin_names = claims.subject, cleaning().language.latin_names
    english = _english(subject.words) & _of_subjects(subject, english_value)
    rows = np.flatnonzero(english[subject.codes])
    relations = claims.relation.take(rows)
    usual = _in_chinese(relations) & relations.where(lambda name: ontology.relation_name(name) in latin_names)
    english &= ~_of_subjects(subject, rows[usual | _has_han(claims.object.take(rows).text())])
    cited = claims.object.take(english_value & ~english[subject.codes]).text()
    found: Mask = (english & ~mask(pc.is_in(subject.words, cited)))[subject.codes]
    return found


def _of_subjects(subject: Coded, rows: Mask | Ints) -> Mask:
    """For each name, whether one of these rows is about it."""
    found = np.zeros(len(subject.words), bool)
    found[subject.codes[rows]] = True
    return found


def _in_chinese(column: Coded) -> Mask:
    return _has_han(column.words)[column.codes]


def _has_latin(words: pa.Array) -> Mask:
    return mask(pc.match_substring_regex(words, "[A-Za-z]"))


def _has_han(words: pa.Array) -> Mask:
    return mask(pc.match_substring_regex(words, cleaning().language.han))


def _japanese(words: pa.Array) -> Mask:
    language = cleaning().language
    found = mask(pc.match_substring_regex(words, language.kana)).copy()
    kana, han = re.compile(language.kana), re.compile(language.han)
    counts = ((len(kana.findall(word)), len(han.findall(word))) for word in words.filter(found).to_pylist())
    found[found] = [kanas >= language.kana_share * (kanas + hans) for kanas, hans in counts]
    return found


def _english(words: pa.Array) -> Mask:
    language = cleaning().language
    found = mask(pc.match_substring_regex(words, language.english_word)).copy()
    suspects = words.filter(found)
    latin = pc.count_substring_regex(suspects, language.english_word).to_numpy()
    han = pc.count_substring_regex(suspects, language.han).to_numpy()
    mostly = (han == 0) | ((latin >= language.english_words) & (latin > 2 * han))
    found[found] = mostly & ~mask(pc.match_substring_regex(suspects, language.neutral))
    return found
