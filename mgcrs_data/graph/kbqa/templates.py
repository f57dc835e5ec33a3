"""The ways to ask for a relation: templates, and their rewrites."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain

from msgspec import Struct

from mgcrs_data.graph.ontology import Language, Ontology, rules

_Templates = dict[Language, tuple[str, ...]]


class _Questions(Struct, frozen=True):
    general: _Templates
    of_people: _Templates
    words: dict[str, _Templates]
    relations: dict[str, _Templates]
    domains: dict[str, dict[str, _Templates]]


class Wording(Struct, frozen=True):
    """One language of `kg/rewrites.toml`."""

    title: str
    qualified: str
    between_values: str
    synonyms: list[tuple[str, str]]
    word_order: list[tuple[str, str]]
    openers: list[str]

    def rewrites(self, template: str) -> list[str]:
        """The template in each word order, with each synonym, after each opener."""
        forms = [template, *(re.sub(pattern, order, template) for pattern, order in self.word_order)]
        forms += [form.replace(word, other) for form in forms for word, other in self.synonyms]
        forms = list(dict.fromkeys(forms))
        clauses = [form[0].lower() + form[1:].rstrip("?？") for form in forms]
        return forms + [opener.replace("{question}", c) for opener in self.openers for c in clauses]


def wording(language: Language) -> Wording:
    return rules("rewrites.toml", dict[Language, Wording])[language]


def templates(ontology: Ontology, domain: str, name: str, language: Language) -> tuple[str, ...]:
    """The ontology's own templates for a relation, else those of `kg/questions.toml`, else general ones."""
    questions, relation = rules("questions.toml", _Questions), ontology.relation_in(domain, name)
    choices = (
        (
            relation.questions,
            questions.domains.get(domain, {}).get(relation.name, {}),
            questions.relations.get(relation.name, {}),
        )
        if relation
        else ()
    )
    own = next((choice[language] for choice in choices if choice.get(language)), None)
    return own or _general(ontology, name, language)


def _general(ontology: Ontology, name: str, language: Language) -> tuple[str, ...]:
    """Templates that use the relation's name, and assume nothing about its subject."""
    questions, relation = rules("questions.toml", _Questions), ontology.relation(name)
    spelled = ontology.spelled(name, language).replace("_", " ").strip()
    choices = questions.of_people if relation and relation.targets == ("star",) else questions.general
    words = questions.words.get(spelled.lower(), {}).get(language)
    spelled = spelled.lower() if spelled.istitle() else spelled
    return words or tuple(template.replace("{relation}", spelled) for template in choices[language])


def forms(ontology: Ontology, asked: Iterable[tuple[str, str]], language: Language) -> list[list[str]]:
    """Every question for each domain and relation. A form that would ask for two relations is left out."""
    asked = list(asked)
    aliases = Counter((domain, ontology.relation_name(name)) for domain, name in asked)
    chosen = (
        # A sheet's Rating and Score are two columns, and each is asked for by its name.
        _general(ontology, name, language)
        if aliases[domain, ontology.relation_name(name)] > 1 and ontology.relation_name(name) != name
        else templates(ontology, domain, name, language)
        for domain, name in asked
    )
    found = [dict.fromkeys(chain.from_iterable(map(wording(language).rewrites, own))) for own in chosen]
    uses = Counter((domain, form) for (domain, _), own in zip(asked, found, strict=True) for form in own)
    return [[f for f in own if uses[domain, f] == 1] for (domain, _), own in zip(asked, found, strict=True)]
