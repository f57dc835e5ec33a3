"""Which relation a question asks for: a learned score of how near it is to each relation's questions."""

from functools import cached_property
from itertools import pairwise

import numpy as np
from msgspec import Struct
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import CountVectorizer

from mgcrs_data.metrics.tokens import tokenize
from mgcrs_data.models.nlu.intents import Embed
from mgcrs_data.models.sparse import Logistic, unit_rows, unit_vectors

_RIVALS, _MOST_QUERIES, _STRENGTH, _RIDGE = 12, 1000, 10.0, 0.5


class RelationClassifier(Struct, dict=True):
    """Its weights are shared by all relations, so they hold for one that has nothing but its name."""

    questions: dict[str, list[str]]  # By relation, with X for the subject.
    vectors: np.ndarray  # A row for each question, in that order.
    fillers: frozenset[str]  # N-grams that say nothing of what is asked.
    model: Logistic

    @classmethod
    def fit(
        cls, questions: dict[str, list[str]], fillers: str, embed: Embed, seed: int
    ) -> RelationClassifier:
        """Each question is scored against all the others, as a new wording will be."""
        texts = [text for own in questions.values() for text in own]
        ignored = frozenset(gram for word in fillers.split() for gram in _grams(word)[-1:])
        classifier = cls(questions, embed(texts), ignored, Logistic(np.zeros(0), np.zeros(0)))
        index, rows, truth = classifier._index, [], []
        usable = np.flatnonzero(index.sizes[index.owners] > 1)
        for number in np.random.default_rng(seed).permutation(usable)[:_MOST_QUERIES].tolist():
            features = index.features(texts[number], classifier.vectors[number], held_out=number)
            chosen = np.union1d(np.argsort(-features.sum(axis=1))[:_RIVALS], index.owners[number])
            rows.append(features[chosen])
            truth += (chosen == index.owners[number]).tolist()
        classifier.model = Logistic.fit(
            csr_matrix(np.vstack(rows)), [np.flatnonzero(truth).tolist()], _STRENGTH
        )
        return classifier

    def scores(self, question: str, vector: np.ndarray) -> dict[str, float]:
        """The log-odds of each relation."""
        logits = self._index.features(question, vector) @ self.model.weights[:, 0] + self.model.biases[0]
        return dict(zip(self.questions, logits.tolist(), strict=True))

    @cached_property
    def _index(self) -> _QuestionIndex:
        return _QuestionIndex(list(self.questions.values()), self.vectors, self.fillers)


class _QuestionIndex:
    def __init__(self, questions: list[list[str]], vectors: np.ndarray, fillers: frozenset[str]) -> None:
        self.sizes, self._fillers = np.array([len(own) for own in questions]), fillers
        self.owners = np.repeat(np.arange(len(questions)), self.sizes)
        self._starts = np.cumsum(self.sizes) - self.sizes
        vectorizer = CountVectorizer(analyzer=self._grams, dtype=np.float32)
        has = vectorizer.fit_transform([text for own in questions for text in own])
        self._columns = vectorizer.vocabulary_
        by_relation = csr_matrix(
            (np.ones(len(self.owners), np.float32), (self.owners, range(len(self.owners))))
        )
        self._uses = (by_relation @ has).tocsc()
        # An n-gram weighs by how few relations are asked for with it.
        self._idf = np.log((1 + len(questions)) / np.diff(self._uses.indptr)).astype(np.float32)
        self._words = unit_rows(has.multiply(self._idf).tocsr())
        self._centre = vectors.mean(axis=0)
        self._meanings = unit_vectors(vectors - self._centre)
        kernel = _kernel((self._words @ self._words.T).toarray(), self._meanings @ self._meanings.T)
        self._inverse = np.linalg.inv(kernel + _RIDGE * np.eye(len(kernel), dtype=np.float32))

    def _grams(self, text: str) -> list[str]:
        return [gram for gram in _grams(text) if gram not in self._fillers]

    def features(self, question: str, vector: np.ndarray, held_out: int | None = None) -> np.ndarray:
        """By relation: cosines of words and meaning, a kernel ridge score, and the share of known words."""
        grams = self._grams(question)
        known = [self._columns[gram] for gram in grams if gram in self._columns]
        weights = np.zeros(len(self._idf), np.float32)
        weights[known] = self._idf[known]
        total = float(weights @ weights + (len(grams) - len(known)) * self._idf.mean() ** 2) + 1e-9
        cosines = [self._words @ weights / total**0.5, self._meanings @ unit_vectors(vector - self._centre)]
        sizes, counts = self.sizes.copy(), self._uses[:, known].toarray()
        if held_out is None:
            ridge = self._inverse @ _kernel(*cosines)
        else:  # Ridge regression has a closed form for leaving one out.
            ridge = -self._inverse[held_out] / self._inverse[held_out, held_out]
            sizes[self.owners[held_out]] -= 1
            counts[self.owners[held_out]] -= 1
            for own in (*cosines, ridge):
                own[held_out] = 0
        return np.column_stack(
            [
                *(np.maximum.reduceat(own, self._starts) for own in cosines),
                *(np.add.reduceat(own, self._starts) / np.maximum(sizes, 1) for own in cosines),
                np.add.reduceat(ridge, self._starts),
                (counts > 0) @ self._idf[known] ** 2 / total,
            ]
        )


def _kernel(words: np.ndarray, meanings: np.ndarray) -> np.ndarray:
    return np.asarray(words + meanings * (1 + meanings) / 2, np.float32)


def _grams(text: str) -> list[str]:
    """Chinese characters and their pairs; the starts of English words, which serve as stems."""
    tokens = [token[:5] for token in tokenize(text) if token.isalnum() and token != "x"]
    return list(
        dict.fromkeys([*tokens, *(one + other for one, other in pairwise(tokens) if not one.isascii())])
    )
