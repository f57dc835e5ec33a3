"""What users say, as data: utterances by intent, questions by attribute, and words for kinds of item."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import Literal, get_args

import msgspec
from msgspec import Struct

from mgcrs_data.corpus.identity import bare
from mgcrs_data.corpus.model import DialogueType, Speaker
from mgcrs_data.graph.entities import Column, Entities, find_spans
from mgcrs_data.graph.kbqa.templates import templates
from mgcrs_data.graph.names import fold, words
from mgcrs_data.graph.ontology import UNKNOWN, Language
from mgcrs_data.metrics.tokens import tokenize

Intent = Literal[
    "chat", "greet", "bye", "thanks", "ask", "wish", "like", "dislike", "refuse", "accept", "order"
]
INTENTS: tuple[Intent, ...] = get_args(Intent)
OF_TASTE: tuple[Intent, ...] = ("wish", "like", "dislike", "refuse")
_PLACEHOLDER = re.compile(r"\{\w+\}")
# A graph's rarer relations get one question each, and the rarest are found only by their names.
_MOST_WORDED, _MOST_RELATIONS = 200, 1500


class Utterances(Struct, frozen=True):
    """One language of `utterances.toml`."""

    things: list[str]
    people: list[str]
    negations: list[str]
    contrasts: list[str]
    fillers: str
    remarks: list[str]
    openers: list[str]
    scripts: dict[DialogueType, list[list[dict[Speaker, list[str]]]]]
    intents: dict[Intent, list[str]]
    synonyms: dict[str, list[str]]


class _Attribute(Struct, frozen=True):
    names: list[str]
    en: list[str]
    zh: list[str]


class _Kind(Struct, frozen=True):
    nouns: list[str]
    cues: list[str] = []


@cache
def _read[T](name: str, shape: type[T]) -> T:
    return msgspec.convert(tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8")), shape)


class Wordings:
    """Those of one language, fitted to one graph."""

    def __init__(self, entities: Entities, language: Language) -> None:
        self.entities, self.language = entities, language
        self.utterances: Utterances = _read("utterances.toml", dict[Language, Utterances])[language]

    @cached_property
    def columns(self) -> list[Column]:
        """The fullest first."""
        return sorted(self.entities.columns, key=lambda column: -len(self.entities.columns[column]))

    @property
    def absent(self) -> list[str]:
        return [name for name in self.questions if name.startswith("(")]

    @cached_property
    def questions(self) -> dict[str, list[str]]:
        """By relation of the graph; and under a name in brackets, by attribute that it lacks."""
        ontology = self.entities.graph.ontology
        attributes = _read("attributes.toml", dict[str, list[_Attribute]])["attributes"]
        present, absent, taken = (
            defaultdict[str, list[str]](list),
            defaultdict[str, list[str]](list),
            set[str](),
        )
        for rank, column in enumerate(self.columns[:_MOST_RELATIONS]):
            taken |= (names := {column.relation.casefold(), ontology.relation_name(column.relation)})
            present[column.relation] += templates(ontology, *column, self.language)[
                : None if rank < _MOST_WORDED else 1
            ]
            for one in (one for one in attributes if names.intersection(one.names)):
                present[column.relation] += getattr(one, self.language)
        for one in (one for one in attributes if taken.isdisjoint(one.names)):
            spoken = (
                name
                for name in one.names
                if ontology.relation(name) or name.isascii() == (self.language == "en")
            )
            absent[f"({next(spoken)})"] += getattr(one, self.language)
        for relation in (relation for relation in ontology.relations if relation.name not in taken):
            absent[f"({relation.name})"] += templates(ontology, UNKNOWN, relation.name, self.language)
        # Of a book, `how long is it` asks for the pages, and for no running time.
        answerable = {bare(line) for lines in present.values() for line in lines}
        unanswerable = {
            name: [line for line in lines if bare(line) not in answerable] for name, lines in absent.items()
        }
        return {name: list(dict.fromkeys(lines)) for name, lines in (present | unanswerable).items() if lines}

    def is_everyday(self, text: str) -> bool:
        """Whether the wordings have all of these words, so that they are no sign of a name."""
        tokens, joined = self._vocabulary
        return all(token in tokens for token in tokenize(text)) if text.isascii() else fold(text) in joined

    @cached_property
    def _vocabulary(self) -> tuple[frozenset[str], str]:
        groups: list[Iterable[str]] = [
            *self.questions.values(),
            *self.utterances.intents.values(),
            *(kind.nouns + kind.cues for kind in self._kinds.values()),
            self.utterances.openers,
            [self.utterances.fillers, *self.utterances.things, *words().function_words, *words().pronouns],
        ]
        text = _PLACEHOLDER.sub("|", " | ".join(line for group in groups for line in group))
        tokens = set(tokenize(text))
        return frozenset(tokens | {token + "s" for token in tokens}), fold(text)

    @cached_property
    def _kinds(self) -> dict[str, _Kind]:
        """By the graph's name for the domain, where it has it."""
        kinds, own = _read("domains.toml", dict[str, _Kind]), self.entities.items
        nouns = {domain: domain.casefold().replace("_", " ").removesuffix("s") for domain in own}
        fitted: dict[str, _Kind] = {}
        for name, kind in kinds.items():
            fitted |= dict.fromkeys([d for d in own if d == name or nouns[d] in kind.nouns] or [name], kind)
        return fitted | {domain: _Kind([nouns[domain]]) for domain in own if domain not in fitted}

    def nouns(self, domain: str | None = None) -> list[str]:
        """In this language, if it has any. With no `domain`, those of every kind of item."""
        nouns = [noun for name, kind in self._kinds.items() if domain in (name, None) for noun in kind.nouns]
        return [noun for noun in nouns if noun.isascii() == (self.language == "en")] or nouns

    def domains_in(self, text: str) -> tuple[str, ...]:
        """The kinds of item that a text speaks of. One that the graph lacks counts only by its noun."""
        folded, own = fold(text), self.entities.items

        def named(words: Iterable[str]) -> bool:
            return any(
                find_spans(form, folded)
                for word in words
                if word in folded
                for form in (word, word + "s", word + "es")
            )

        by_noun = [name for name, kind in self._kinds.items() if named(kind.nouns)]
        by_cue = [name for name, kind in self._kinds.items() if name in own and named(kind.cues)]
        # A table called `stock` may hold anything.
        are_known = all(self._kinds[name].cues or len(self._kinds[name].nouns) > 1 for name in own)
        return tuple([name for name in by_noun if name in own] or (by_noun if are_known else []) or by_cue)
