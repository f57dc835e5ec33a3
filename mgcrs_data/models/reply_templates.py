"""Replies from the templates of `reply_templates.toml`. They state their facts, and no others."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from mgcrs_data.corpus import Triple
from mgcrs_data.graph.entities import Entities, other_end
from mgcrs_data.graph.mentions import QUOTED
from mgcrs_data.graph.ontology import Ontology
from mgcrs_data.models.slots import shortened, spoken
from mgcrs_data.tasks import Example

# After these, a user's "yes" asks for a recommendation.
_INVITING = ("invitation", "no_item", "no_other_item")


@cache
def _templates(language: str) -> dict[str, Any]:
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    own: dict[str, Any] = tables.get(language, tables["en"])
    return own


def invitations(language: str, nouns: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
    """Each reply that offers to recommend, with the domain that it names. `nouns` has each domain's word."""
    lines = [line for name in _INVITING for line in _templates(language)[name]]
    return {
        line.format(subject=noun): (domain,) * ("{subject}" in line)
        for line in lines
        for domain, noun in nouns.items()
    }


def fill(
    template: str, example: Example, entities: Entities | None, subject: str = "", relation: str = ""
) -> str:
    """A reply to an `nlg` example: the named template, then its facts. `subject` is by default its topic."""
    table, example = _templates(example.language), spoken(example, only_figures=True)
    topic = example.items[0].title if example.items else next((act.topic for act in example.acts), None) or ""
    line = table[template][example.turn // 2 % len(table[template])]
    if template == "offer" and entities and len(domains := entities.domains_of(topic)) == 1:
        line = table["offers"].get(domains[0], line)
    sentences = [line.format(subject=subject or _named(topic, table, entities), relation=relation)]
    for name in dict.fromkeys(fact.relation for fact in example.knowledge):
        facts = [fact for fact in example.knowledge if fact.relation == name]
        sentences.append(_statement(facts, topic, example.language, entities, is_offered=bool(line)))
    text: str = table["between_sentences"].join(filter(None, sentences))
    return text


def _statement(
    facts: Sequence[Triple], topic: str, language: str, entities: Entities | None, is_offered: bool
) -> str:
    """Facts of one relation, from the side of the topic."""
    table, first = _templates(language), facts[0]
    ontology = entities.graph.ontology if entities else Ontology.load()
    is_inverse = other_end(first, topic) != first.object
    subject = topic if is_inverse else first.subject
    is_person = entities.is_person if entities else lambda _: False
    # The value of a person's fact, such as a film of theirs, is told as if the fact were its own.
    forms = table["statements"] | (table["of_people"] if is_person(subject) else {})
    forms = table["inverse"] if is_inverse and not is_person(first.subject) else forms
    is_it = is_offered and subject == topic
    keys = (first.relation.casefold(), ontology.relation_name(first.relation), "")
    form: str = next(
        (forms[key] for key in keys if key in forms), table["statement_of_it" if is_it else "statement"]
    )
    values = (other_end(fact, subject) for fact in facts if subject in (fact.subject, fact.object))
    said = (_named(shortened(value).replace("_", " "), table, entities) for value in values)
    relation = ontology.spelled(first.relation, language)
    text = form.format(
        subject=table["it"] if is_it else _named(subject, table, entities),
        relation=relation.lower() if relation.istitle() else relation,
        object=table["between_values"].join(said),
    )
    return re.sub(r"(?i)\b(pages) \1\b", r"\1", text[0].upper() + text[1:] if is_it else text)


def _named(name: str, table: Mapping[str, Any], entities: Entities | None) -> str:
    """A title has its marks, and so has a name that would read as a plain word without."""
    if entities is None or not (domains := entities.domains_of(name)) or entities.is_person(name):
        return name
    known = entities.graph.ontology.domain(domains[0])
    needs_marks = (not known or known.titles or len(name) < 3) and not QUOTED.fullmatch(name)
    return str(table["title"].format(name=name)) if needs_marks else name
