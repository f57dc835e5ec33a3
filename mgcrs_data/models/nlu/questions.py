"""What a question is about, and which relation it asks for."""

from collections.abc import Sequence
from heapq import nlargest
from operator import attrgetter
from typing import NamedTuple

from mgcrs_data.graph.entities import PEOPLE, find_spans
from mgcrs_data.graph.names import fold, words
from mgcrs_data.metrics.tokens import tokenize
from mgcrs_data.models.base import Settings, Weight
from mgcrs_data.models.nlu.linking import Link
from mgcrs_data.models.nlu.requests import Request, RequestParser, subjects

# Among the entities under discussion, one that the graph lacks. No pronoun reaches past it.
UNKNOWN_ENTITY = ""
# A larger domain's rarer relations count only for the entities that have them.
_MOST_USUAL = 60


class QuestionSettings(Settings, frozen=True, kw_only=True):
    relation_prior: Weight = 2.0  # Added to the log-odds of a relation that the subject's domain has.
    relation_doubt: Weight = 2.0  # A relation whose log-odds are further below 0 is not what was asked for.


class Question(NamedTuple):
    """`subject` is None where nothing is under discussion. With no `relations`, none is known to fit."""

    text: str  # With X for the subject.
    subject: str | None
    relations: tuple[str, ...] = ()
    score: float = -1e9


class QuestionResolver:
    def __init__(self, parser: RequestParser, settings: QuestionSettings) -> None:
        self._parser, self._settings, self._entities = parser, settings, parser.wordings.entities
        self._usual: dict[str, list[str]] = {}
        for column in parser.wordings.columns:
            if len(own := self._usual.setdefault(column.domain, [])) < _MOST_USUAL:
                own.append(column.relation)
        self._rivals = {name for own in self._usual.values() for name in own} | set(parser.wordings.absent)

    def resolve(self, request: Request, focus: Sequence[str], earlier: Question | None) -> Question:
        """A name comes before a pronoun. `focus` has the entities under discussion, the latest first."""
        linker, text, named = self._parser.linker, request.text, subjects(request.links)
        question = linker.as_question(text, named)
        if named and earlier and _is_bare(question):  # And Dune?
            question = earlier.text
        if known := [link.name for link in named if link.kind != "unknown"]:
            if request.pronoun == "thing" and all(
                map(self._entities.is_person, known)
            ):  # Is it by Andy Weir?
                known += [name for name in focus[:1] if name and not self._entities.is_person(name)]
            return max((self._about(name, question) for name in known), key=self._is_answerable)
        if named and not (request.pronoun and len(named) == 1 and _is_aside(named[0], text)):
            return self._about(UNKNOWN_ENTITY, question)
        readings = self._weak_readings(request)
        if not linker.has_strange_subject(text, request.links):
            question = linker.as_question(text, [])
            readings = [*(self._about(name, question) for name in self._referents(request, focus)), *readings]
        elif not readings:
            return self._about(UNKNOWN_ENTITY, question)
        return max(readings or [self._about(None, question)], key=attrgetter("score"))

    def _weak_readings(self, request: Request) -> list[Question]:
        """Ordinary words may be a title, if the graph then has the answer."""
        linker, is_everyday = self._parser.linker, self._parser.wordings.is_everyday
        readings = (
            self._about(link.name, linker.as_question(request.text, [link._replace(is_weak=False)]))
            for link in request.links
            if link.is_weak and not (request.pronoun and is_everyday(link.name))
        )
        return list(filter(self._is_answerable, readings))

    def _referents(self, request: Request, focus: Sequence[str]) -> list[str]:
        """The latest person and the latest thing, as far as the pronoun allows."""
        known = focus[: focus.index(UNKNOWN_ENTITY)] if UNKNOWN_ENTITY in focus else focus
        people = [name for name in known if self._entities.is_person(name)][:1]
        things = [name for name in known if not self._entities.is_person(name)][:1]
        if request.pronoun == "person" and people:
            return people
        if request.pronoun == "thing" and things and things[0] == known[0]:
            return things
        return [name for name in known if name in people + things] or list(focus[:1])

    def _about(self, subject: str | None, question: str) -> Question:
        """The likeliest relation, and any other of the subject's that the question names outright."""
        entities, scores = self._entities, self._parser.relation_scores(question)
        own = list(dict.fromkeys(fact.relation for fact in entities.facts(subject or "")))
        domains = entities.domains_of(subject or "")
        usual = {*own, *(name for domain in domains for name in self._usual.get(domain, ()))}

        def with_prior(name: str) -> float:
            sign = 1 if name in usual else -self._is_foreign(name, domains)
            return scores[name] + sign * self._settings.relation_prior

        best = max((name for name in scores if name in usual or name in self._rivals), key=with_prior)
        # A noun that no wording has is likelier an attribute that the graph lacks.
        doubt = 0 if self._parser.linker.has_strange_noun(question) else self._settings.relation_doubt
        named = self._named(own, question, best)
        if scores[best] < -doubt or best not in own:
            named = named or self._nearly_named(own, question)
        if scores[best] < -doubt or (named and best not in own):
            return Question(question, subject, tuple(named), scores[best])
        return Question(question, subject, tuple(dict.fromkeys([best, *named])), with_prior(best))

    def _named(self, relations: Sequence[str], question: str, best: str) -> list[str]:
        """出版 is not named in its own right where 出版时间 is."""
        spelled, language = self._entities.graph.ontology.spelled, self._parser.wordings.language
        names = {name: fold(spelled(name.strip("()"), language)) for name in (*relations, best)}
        found = {name: word for name, word in names.items() if word[1:] and find_spans(word, fold(question))}
        whole = (name for name, word in found.items() if not any(word in o != word for o in found.values()))
        return [name for name in whole if name in relations]

    def _nearly_named(self, relations: Sequence[str], question: str) -> list[str]:
        """A rare relation has few wordings or none, so most of its name's words are enough."""
        said = set(tokenize(question))
        names = {
            name: set(filter(str.isalnum, tokenize(name))) for name in relations if name not in self._rivals
        }
        shares = {name: len(own & said) / len(own) for name, own in names.items() if own}
        return [name for name in nlargest(1, shares, shares.__getitem__) if shares[name] > 0.5]

    def _is_foreign(self, name: str, domains: Sequence[str]) -> bool:
        """Whether the ontology gives the relation only to other kinds of entity, as a birthday to people."""
        ontology = self._entities.graph.ontology
        if (relation := ontology.relation(name.strip("()"))) is None or not domains:
            return False
        things = [domain for domain in ontology.domains if domain.name != PEOPLE]
        known = list(filter(None, map(ontology.domain, domains))) or things
        return not any(ontology.lists(domain, relation) for domain in known)

    def _is_answerable(self, question: Question) -> bool:
        return any(self._entities.answers(question.subject or "", name) for name in question.relations[:1])


def _is_bare(question: str) -> bool:
    """Whether it has nothing but a name, and words that link it to the question before."""
    linking = words().function_words - {"who", "when", "where", "is", "was", "me", "by", "in"}
    return all(token in linking or token in "x那么呢" for token in tokenize(question) if token.isalnum())


def _is_aside(link: Link, text: str) -> bool:
    """One unquoted word late in a question with a pronoun, as in `what did it get on Goodreads`."""
    return link.name.isascii() and " " not in link.name and text[link.start - 1 : link.start] == " "
