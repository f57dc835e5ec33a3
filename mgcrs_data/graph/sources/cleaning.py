"""The rules that drop a claim whatever the other claims say."""

import unicodedata

import pyarrow.compute as pc
from msgspec import Struct

from mgcrs_data.graph.codes import Coded, Mask, mask, strings
from mgcrs_data.graph.ontology import Ontology, rules
from mgcrs_data.graph.sources.claims import Claims

_PADDING = " \t\r\n\x1e\u00a0\u2002\u2003\u2009\u200b\u202f\u3000\ufeff"
_COMBINING = "[\u0300-\u036f\u3099\u309a]"


class CorpusRules(Struct, frozen=True):
    user_subjects: list[str]
    user_name_keys: list[str]
    user_relations: list[str]
    moment_subjects: list[str]


class LanguageRules(Struct, frozen=True):
    han: str
    kana: str
    kana_share: float
    english_word: str
    english_words: int
    latin_names: list[str]
    sentence_words: int
    neutral: str


class Cleaning(Struct, frozen=True):
    """The shape of `kg/cleaning.toml`."""

    missing: list[str]
    totals: list[str]
    corpus: CorpusRules
    language: LanguageRules


def cleaning() -> Cleaning:
    return rules("cleaning.toml", Cleaning)


def trimmed(column: Coded) -> Coded:
    """Without padding, and with accents composed, so that names which look the same are the same."""
    words = pc.utf8_trim(column.words, _PADDING)
    if (decomposed := pc.match_substring_regex(words, _COMBINING)).true_count:
        composed = [unicodedata.normalize("NFC", word) for word in words.filter(decomposed).to_pylist()]
        words = pc.replace_with_mask(words, decomposed, strings(composed))
    return column.reworded(words)


def tidy(claims: Claims, ontology: Ontology) -> None:
    """Trim every name and value, apply the aliases of domains, and drop claims with a part missing."""
    claims.subject, claims.object = trimmed(claims.subject), trimmed(claims.object)
    claims.relation = trimmed(claims.relation)
    claims.domain = trimmed(claims.domain).renamed(ontology.domain_name)
    missing = mask(pc.is_in(pc.ascii_lower(claims.object.words), strings(cleaning().missing)))
    unnamed = is_empty(claims.subject) | is_empty(claims.relation)
    claims.reject(missing[claims.object.codes] | unnamed, "empty")


def is_empty(column: Coded) -> Mask:
    return mask(pc.equal(pc.binary_length(column.words), 0))[column.codes]
