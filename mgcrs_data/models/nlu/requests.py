"""What an utterance asks of the graph, as far as its own text tells."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from mgcrs_data.models.base import thinned
from mgcrs_data.models.memo import Memo
from mgcrs_data.models.nlu.intents import (
    CLAUSE,
    CorpusTurn,
    Embed,
    IntentClassifier,
    PolarityClassifier,
    is_question,
)
from mgcrs_data.models.nlu.linking import Link, Linker, Referent, masked
from mgcrs_data.models.nlu.relations import RelationClassifier
from mgcrs_data.models.nlu.wordings import OF_TASTE, Intent, Wordings
from mgcrs_data.models.sparse import unit_vectors
from mgcrs_data.tasks import Sample

_ALWAYS_POSSIBLE: frozenset[Intent] = frozenset(("chat", "thanks", "accept", "order", "like", "dislike"))
_MOST_TURNS, _CLOSING_TURNS = 1500, 3


class Request(NamedTuple):
    text: str
    intent: Intent
    confidence: float
    familiarity: float  # How like the training dialogues' turns it is, from 0 to 1.
    links: list[Link]
    pronoun: Referent | None
    domains: tuple[str, ...]
    wanted: tuple[Link, ...]
    unwanted: tuple[Link, ...]


class Classifiers(Struct):
    intent: IntentClassifier
    polarity: PolarityClassifier
    relation: RelationClassifier


class RequestParser:
    classifiers: Classifiers

    def __init__(self, wordings: Wordings, embed: Embed) -> None:
        self.wordings, self.linker = wordings, Linker(wordings)
        self._vectors = Memo[str, np.ndarray](lambda texts: list(embed(texts)))
        self.parse = Memo[str, Request](self._parse)

    def fit(self, dialogues: Sequence[list[Sample]], seed: int) -> None:
        """`dialogues` has the `nlu` and `dap` samples of each training dialogue."""
        questions = {
            relation: [line.replace("{subject}", "X") for line in lines]
            for relation, lines in self.wordings.questions.items()
        }
        turns = []
        for sample, asked, possible in thinned(
            [turn for own in dialogues for turn in _user_turns(own)], _MOST_TURNS
        ):
            links = self.linker.links(text := sample.answer.text)
            turns.append(CorpusTurn(masked(text, links), possible))
            if len(asked) == 1 and is_question(text):
                question = self.linker.as_question(text, subjects(links))
                for relation in self._relations_named(asked[0]):
                    questions[relation] = list(dict.fromkeys([*questions[relation], question]))
        self.classifiers = Classifiers(
            IntentClassifier.fit(self.wordings, turns, self._embed, seed),
            PolarityClassifier.fit(self.wordings),
            RelationClassifier.fit(questions, self.wordings.utterances.fillers, self._embed, seed),
        )

    def _relations_named(self, attribute: str) -> list[str]:
        name = self.wordings.entities.graph.ontology.relation_name
        same = [own for own in self.wordings.questions if name(own.strip("()")) == name(attribute)]
        return [attribute] if attribute in same else same

    def relation_scores(self, question: str) -> dict[str, float]:
        """By the best of its readings: all of it, or without the clauses before its subject's."""
        clauses = CLAUSE.findall(question) or [question]
        own = next((place for place, clause in enumerate(clauses) if "X" in clause), len(clauses) - 1)
        readings = list(dict.fromkeys(text.strip() for text in (question, "".join(clauses[own:]))))
        scores = list(map(self.classifiers.relation.scores, readings, self._embed(readings), strict=True))
        return max(scores, key=lambda own: max(own.values()))

    def _embed(self, texts: Sequence[str]) -> np.ndarray:
        return unit_vectors(np.array(self._vectors(texts)))

    def _parse(self, texts: list[str]) -> list[Request]:
        links = list(map(self.linker.links, texts))
        intents = self.classifiers.intent.predict(
            list(map(masked, texts, links, strict=True)), self.wordings, self._embed
        )
        requests = []
        for text, own, (intent, confidence, familiarity) in zip(texts, links, intents, strict=True):
            named = [link for link in own if not link.is_weak]
            if intent == "wish" and not named:  # There, a name is likelier than ordinary words.
                named = [link for link in own if not self.wordings.is_everyday(link.name)]
            unwanted = [link for link in named if intent in OF_TASTE and self._is_unwanted(text, link, own)]
            if intent == "dislike" and not unwanted:
                unwanted = named
            wanted = tuple(link for link in named if link not in unwanted)
            domains = self.wordings.domains_in(masked(text, own))
            requests.append(
                Request(
                    text,
                    intent,
                    confidence,
                    familiarity,
                    own,
                    self.linker.pronoun(text, own),
                    domains,
                    wanted,
                    tuple(unwanted),
                )
            )
        return requests

    def _is_unwanted(self, text: str, link: Link, links: Sequence[Link]) -> bool:
        before = masked(text[: link.start], [other for other in links if other.end <= link.start])
        return self.classifiers.polarity.is_unwanted(
            f"{before.replace('@', ' ')}@{text[link.end :]}", self.wordings
        )


def subjects(links: Sequence[Link]) -> list[Link]:
    """The names that a question may be about."""
    return [link for link in links if link.kind != "value" and not link.is_weak]


def _user_turns(samples: Sequence[Sample]) -> Iterator[tuple[Sample, list[str], frozenset[Intent]]]:
    """Each with the attributes that the bot's reply takes up from it, and its possible intents."""
    for sample, following in zip(samples, [*samples[1:], None], strict=True):
        if sample.answer.speaker == "user" and following:
            reply, turn = following.answer, sample.example.turn
            answered = {name for act in reply.acts for name in act.attributes}
            asked = [name for act in sample.answer.acts for name in act.attributes if name in answered]
            is_chat = sample.answer.acts[0].type == "chitchat"
            evidence: dict[Intent, object] = {
                "ask": asked,
                "wish": reply.items,
                "refuse": reply.items,
                "greet": is_chat and turn <= 1,
                "bye": is_chat and samples[-1].example.turn - turn < _CLOSING_TURNS,
            }
            yield sample, asked, _ALWAYS_POSSIBLE.union(intent for intent, found in evidence.items() if found)
