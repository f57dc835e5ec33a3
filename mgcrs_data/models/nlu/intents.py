"""An utterance's intent, and whether the user wants each value that it names."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from scipy.sparse import csr_matrix, hstack

from mgcrs_data.metrics.tokens import tokenize
from mgcrs_data.models.nlu.wordings import INTENTS, OF_TASTE, Intent, Wordings
from mgcrs_data.models.sparse import Features, Logistic, TfIdf, unit_rows, words

# Texts as rows of unit length. Without an encoder, the rows have no columns.
Embed = Callable[[Sequence[str]], np.ndarray]
CLAUSE = re.compile(r"[^，。！？；：,.!?;:]+[，。！？；：,.!?;:]*")
_QUESTIONS, _STRENGTH = 400, 30.0


class CorpusTurn(NamedTuple):
    """A user's turn with its names masked, and the intents that its labels and the bot's reply leave open."""

    text: str
    possible: frozenset[Intent]


class IntentClassifier(Struct, dict=True):
    space: TfIdf
    model: Logistic
    style: Logistic  # Tells the training dialogues' turns from the wordings.
    corpus: list[str]  # The training dialogues' user turns.

    @classmethod
    def fit(
        cls, wordings: Wordings, turns: Sequence[CorpusTurn], embed: Embed, seed: int
    ) -> IntentClassifier:
        """Self-training: it learns from the wordings, labels the corpus's turns, and learns from both."""
        labelled = list(dict.fromkeys(_utterances(wordings, random.Random(seed))))
        texts = [*(text for text, _ in labelled), *(turn.text for turn in turns)]
        rows = [_features(text, wordings) for text in texts]
        space = TfIdf.fit(rows + rows)  # A word counts even if one line alone has it.
        matrix = _joined(space.matrix(rows), embed(texts))
        intents = dict(enumerate(intent for _, intent in labelled))

        def fitted() -> Logistic:
            positives = [[n for n, own in enumerate(intents.values()) if own == intent] for intent in INTENTS]
            return Logistic.fit(matrix[list(intents)], positives, _STRENGTH)

        model = fitted()
        guesses = _shares(model, matrix[len(labelled) :])
        for row, turn, probs in zip(count(len(labelled)), turns, guesses, strict=False):
            ranked = [INTENTS[index] for index in np.argsort(-probs)]
            # A plain question that the labels do not show would teach that questions are chat.
            if ranked[0] in turn.possible or ranked[0] != "ask" or not is_question(turn.text):
                intents[row] = next(intent for intent in ranked if intent in turn.possible)
        style = Logistic.fit(matrix, [range(len(labelled), len(texts))], _STRENGTH)
        return cls(space, fitted() if turns else model, style, [turn.text for turn in turns])

    def predict(
        self, texts: Sequence[str], wordings: Wordings, embed: Embed
    ) -> list[tuple[Intent, float, float]]:
        """Each text's intent, its probability, and how like the training dialogues it is."""
        matrix = _joined(self.space.matrix([_features(text, wordings) for text in texts]), embed(texts))
        probs = _shares(self.model, matrix)
        # A few dialogues have no style to speak of, but a user may repeat one of their turns.
        nearest = (self._word_rows(texts) @ self._corpus).toarray().max(axis=1, initial=0)
        familiarity = np.maximum(self.style.probabilities(matrix)[:, 0], nearest**2)
        intents = [INTENTS[index] for index in probs.argmax(axis=1)]
        # Which of these it is matters less than that it is one of them.
        taste = probs[:, [INTENTS.index(intent) for intent in OF_TASTE]].sum(axis=1)
        confidence = np.where(np.isin(intents, OF_TASTE), taste, probs.max(axis=1))
        return list(zip(intents, confidence.tolist(), familiarity.tolist(), strict=True))

    def _word_rows(self, texts: Sequence[str]) -> csr_matrix:
        return self.space.matrix([words(text, "") for text in texts])

    @cached_property
    def _corpus(self) -> csr_matrix:
        return unit_rows(self._word_rows(self.corpus)).T.tocsr()


def is_question(text: str) -> bool:
    return text.rstrip().endswith(("?", "？", "吗"))


def _shares(model: Logistic, matrix: csr_matrix) -> np.ndarray:
    probs = model.probabilities(matrix)
    return np.asarray(probs / probs.sum(axis=1, keepdims=True))


def _joined(sparse: csr_matrix, dense: np.ndarray) -> csr_matrix:
    return hstack([sparse, csr_matrix(dense)], format="csr")


def _features(text: str, wordings: Wordings) -> Features:
    """The last clause says most of what is wanted."""
    tokens, clauses = tokenize(text), CLAUSE.findall(text.strip())
    negated = not set(tokens).isdisjoint(wordings.utterances.negations)
    flags = [
        f"value {'y' in tokens} domain {bool(wordings.domains_in(text))}",
        f"value {'y' in tokens} negated {negated}",
    ]
    return {
        **words(text, ""),
        **words(clauses[-1] if clauses else "", "last ", 0.5),
        **dict.fromkeys(flags, 0.5),
    }


def _utterances(wordings: Wordings, rng: random.Random) -> Iterator[tuple[str, Intent]]:
    """Each line as it is and in another form, and a draw of the KB-QA questions."""
    spoken, own = wordings.utterances, [wordings.nouns(domain)[0] for domain in wordings.entities.items]
    own = own or wordings.nouns()  # A graph of people has no items.

    def varied(text: str, intent: Intent) -> str:
        opener = (
            rng.choice(spoken.openers)
            if intent in ("ask", "wish", "like", "dislike") and rng.random() < 0.5
            else ""
        )
        return opener + text.rstrip("?？!！.。")

    for intent, lines in spoken.intents.items():
        for line in lines:
            yield line.format(item="X", liked="Y", disliked="Y", domain=rng.choice(own)), intent
            value = rng.choice("XYY")  # A name that the graph lacks is an X.
            yield (
                varied(
                    line.format(item="X", liked=value, disliked=value, domain=rng.choice(wordings.nouns())),
                    intent,
                ),
                intent,
            )
    questions = [line for lines in wordings.questions.values() for line in lines]
    for line in rng.sample(questions, min(len(questions), _QUESTIONS)):
        subject = rng.choice(["X", "Y", rng.choice(spoken.things + spoken.people)])
        yield varied(line.replace("{subject}", subject), "ask") + rng.choice(["", "?"]), "ask"
    yield from ((line.replace("{subject}", "X"), "ask") for line in questions)
    yield from ((line.format(item="Y"), "chat") for line in spoken.remarks)


class PolarityClassifier(Struct):
    """Reads the clause around a value, which stands there as `@`."""

    space: TfIdf
    model: Logistic

    @classmethod
    def fit(cls, wordings: Wordings) -> PolarityClassifier:
        rows, negatives = list[Features](), list[int]()
        for line in (
            line for intent in ("wish", "like", "dislike") for line in wordings.utterances.intents[intent]
        ):
            for slot in (slot for slot in ("liked", "disliked") if f"{{{slot}}}" in line):
                negatives += [len(rows)] * (slot == "disliked")
                values = {
                    "item": "X",
                    "liked": "Y",
                    "disliked": "Y",
                    "domain": wordings.nouns()[0],
                    slot: "@",
                }
                rows.append(_around(line.format_map(values), wordings))
        space = TfIdf.fit(rows + rows)
        return cls(space, Logistic.fit(space.matrix(rows), [negatives], _STRENGTH))

    def is_unwanted(self, text: str, wordings: Wordings) -> bool:
        """Only a clause with a word of denial can turn a wish round."""
        features = _around(text, wordings)
        is_negated = "negated before True" in features or "negated after True" in features
        return is_negated and bool(self.model.probabilities(self.space.matrix([features]))[0, 0] > 0.5)


def _around(text: str, wordings: Wordings) -> Features:
    spoken = wordings.utterances
    breaks = "|".join(rf"(?<![a-z]){word}(?![a-z])" for word in spoken.contrasts)
    clause = next(part for part in re.split(rf"(?i)[，。！？；,.!?;]|(?={breaks})", text) if "@" in part)
    before, _, after = clause.partition("@")
    left, right = tokenize(before), tokenize(after)
    flags = [
        f"negated {side} {not set(own).isdisjoint(spoken.negations)}"
        for side, own in (("before", left), ("after", right))
    ]
    return {**words(clause, ""), **dict.fromkeys([*flags, f"after {left[-1:]}", f"before {right[:1]}"], 0.5)}
