"""Answering a question with the graph's facts, or saying that they are not known."""

from msgspec.structs import replace

from mgcrs_data.corpus import Act, Triple
from mgcrs_data.graph.entities import Entities
from mgcrs_data.graph.mentions import has_number
from mgcrs_data.models.nlu.questions import UNKNOWN_ENTITY, Question
from mgcrs_data.models.parts import Plan
from mgcrs_data.tasks import Example, TopicChoice

_MOST_VALUES = 3
_INTRODUCTION = "简介"


def answer(question: Question, act: Act, example: Example, entities: Entities) -> Plan | None:
    """None if neither the graph nor the dialogue's background has the facts."""
    if not (question.subject and (facts := _facts(question, example, entities))):
        return None
    spelled, topics = entities.graph.ontology.spelled, (question.subject,)
    attributes = tuple(dict.fromkeys(spelled(fact.relation, example.language) for fact in facts))
    act = replace(act, topic=question.subject, attributes=attributes)
    return Plan((act,), TopicChoice(topics, topics), template="answer", knowledge=tuple(facts))


def abstention(question: Question, plan: Plan, is_named: bool, language: str, entities: Entities) -> Plan:
    """`is_named` tells whether the question names its subject or has a pronoun for it."""
    ontology, name = entities.graph.ontology, "".join(question.relations[:1]).strip("()")
    # `Sings` and `Stars` are no nouns, and a name in another language would not read well either.
    known, noun = ontology.relation(name), ontology.spelled(name, language).lower()
    is_noun = noun and not (known and known.kind == "entity") and noun.isascii() == (language == "en")
    plan = plan._replace(relation=noun)
    if not is_named:
        return plan._replace(template="unknown_attribute" if is_noun else "unknown")
    if question.subject:
        acts = (replace(plan.acts[0], topic=question.subject),)
        return plan._replace(acts=acts, template="unknown_relation" if is_noun else "unknown_fact")
    return plan._replace(template="unknown_entity" if question.subject == UNKNOWN_ENTITY else "no_subject")


def _is_meant(fact: Triple, relation: str, entities: Entities) -> bool:
    """The background may have an attribute that the graph lacks."""
    name = entities.graph.ontology.relation_name
    return fact.relation == relation or (relation[0] == "(" and name(fact.relation) == name(relation[1:-1]))


def _facts(question: Question, example: Example, entities: Entities) -> list[Triple]:
    name, subject = entities.graph.ontology.relation_name, question.subject or ""
    known = dict.fromkeys(
        [*entities.facts(subject), *(t for t in example.background if t.subject == subject)]
    )
    groups = [
        [fact for fact in known if _is_meant(fact, relation, entities)][:_MOST_VALUES]
        for relation in question.relations
    ]
    if groups and not groups[0] and name(question.relations[0].strip("()")) == _INTRODUCTION:
        firsts = {fact.relation: fact for fact in reversed(known) if not has_number(fact.object)}
        return list(reversed(firsts.values()))[:_MOST_VALUES]
    return [fact for group in groups for fact in group]
