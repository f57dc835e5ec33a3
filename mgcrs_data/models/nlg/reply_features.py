"""What speaks for each token of a reply: the nearest training replies, the facts, and the dialogue so far."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from math import log, log1p, sqrt
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from mgcrs_data.metrics.tokens import tokenize
from mgcrs_data.models.history import goal_name, goal_runs, latest_text, previous_topic, recent_topics
from mgcrs_data.models.nlg.mbr import Bag, CountedToken, bag
from mgcrs_data.models.nlg.reply_index import Match
from mgcrs_data.models.slots import relation_kind
from mgcrs_data.models.sparse import words
from mgcrs_data.tasks import Example, Sample, topics_of

PAIR_FEATURES, TOKEN_FEATURES, COMMON_TOKENS = 26, 21, 150
_NEAREST, _PROFILE, _LONGEST = 12, 40, 200


class TokenFeatures(NamedTuple):
    tokens: list[CountedToken]
    pairs: np.ndarray  # [matches, features]; the first is the closeness that the search found.
    has: np.ndarray  # [matches, tokens]
    features: np.ndarray  # [tokens, features]
    common: list[int]  # A token's rank among the commonest, from 1; 0 for the rest.


class Facets(Struct, frozen=True, array_like=True):
    """The respects in which two turns can be alike. A label facet has a label a line."""

    labels: tuple[str, ...]
    texts: tuple[str, ...]
    fact_length: float

    @classmethod
    def of(cls, example: Example) -> Facets:
        goal, topics = goal_name(example.acts), topics_of(example.acts)
        past_goal, length = goal_runs(example)[0]
        said = _bot_texts(example)
        labels = (
            [goal],
            [name for act in example.acts for name in act.attributes] or ["-"],
            [f"{goal} after {past_goal}"],
            [f"{goal} for {min(length, 6) if goal == past_goal else 0}"],
            [f"{bool(example.items)} {bool(topics)} {previous_topic(example) in topics[:1]}"],
            topics,
            [triple.object[:_LONGEST] for triple in example.knowledge],
            [str(sorted(map(relation_kind, example.knowledge)))],
            [f"{entry.key} {entry.value[:20]}" for entry in example.profile[:_PROFILE]],
            sorted({token for text in said[-8:] for token in _manner(text)}),
            [name for act in example.previous_acts for name in act.attributes] or ["-"],
            recent_topics(example)[:3],
            [str(min(example.turn, 3))],
        )
        facts = " ".join(triple.object[:40] for triple in example.knowledge)
        texts = (example.situation or "", latest_text(example), said[-1] if said else "", facts)
        return cls(
            tuple(map("\n".join, labels)),
            tuple(text[:_LONGEST] for text in texts),
            log1p(sum(len(triple.object) for triple in example.knowledge)),
        )


def _manner(text: str) -> list[str]:
    """One writer's replies end alike, and use the same marks."""
    tokens = tokenize(text)
    return tokens[-2:] + [token for token in tokens if not token.isalnum()]


@lru_cache(maxsize=4096)
def _sets(facets: Facets) -> list[frozenset[str]]:
    labels = [frozenset(facet.splitlines()) for facet in facets.labels]
    return labels + [frozenset(words(text, "")) for text in facets.texts]


class ReplyFeatures(Struct, dict=True):
    """The training replies, in the order of the samples that `ReplyIndex` was fitted on."""

    facets: list[Facets]
    counts: list[tuple[CountedToken, int]]  # How many replies have each token, commonest first.

    @classmethod
    def fit(cls, samples: Sequence[Sample]) -> ReplyFeatures:
        counts = Counter(token for sample in samples for token in bag(sample.answer.text))
        return cls(
            [Facets.of(s.example) for s in samples], sorted(counts.items(), key=lambda c: (-c[1], c[0]))
        )

    @cached_property
    def _ranks(self) -> dict[CountedToken, tuple[int, int]]:
        return {token: (rank, count) for rank, (token, count) in enumerate(self.counts, 1)}

    def extract(
        self, example: Example, matches: Sequence[Match], own: Counter[CountedToken]
    ) -> TokenFeatures:
        """`own` counts the tokens of the example's dialogue, where training has seen it."""
        seen = _Seen.of(example)
        bags = [bag(match.text) for match in matches]
        votes = Counter(token for held in bags for token in held)
        repeated = (token for counts in (votes, seen.bot) for token, count in counts.items() if count > 1)
        tokens = sorted({*repeated}.union(*bags[:_NEAREST], seen.facts, seen.topics, seen.names, seen.latest))
        columns = {token: column for column, token in enumerate(tokens)}
        has = np.zeros((len(bags), len(tokens)), np.float32)
        for row, held in enumerate(bags):
            has[row, [columns[token] for token in held if token in columns]] = 1
        facets = Facets.of(example)
        pairs = [self._pair(facets, seen, m, held, matches[0]) for m, held in zip(matches, bags, strict=True)]
        ranks = [self._ranks.get(token, (0, 0)) for token in tokens]
        features = [
            seen.features(token, (count - own[token]) / max(len(self.facets), 1))
            for token, (_, count) in zip(tokens, ranks, strict=True)
        ]
        return TokenFeatures(
            tokens,
            np.array(pairs, np.float32).reshape(-1, PAIR_FEATURES),
            has,
            np.array(features, np.float32).reshape(-1, TOKEN_FEATURES),
            [rank if rank <= COMMON_TOKENS else 0 for rank, _ in ranks],
        )

    def _pair(self, facets: Facets, seen: _Seen, match: Match, held: Bag, nearest: Match) -> list[float]:
        theirs = self.facets[match.number]
        return [
            match.closeness - nearest.closeness,
            *map(_cosine, _sets(facets), _sets(theirs), strict=True),
            match.sound,
            abs(facets.fact_length - theirs.fact_length),
            len(held & seen.facts) / max(len(seen.facts), 1),
            len(held & seen.topics) / max(len(seen.topics), 1),
            len(held & seen.latest) / max(len(held), 1),
            max((_cosine(held, earlier) for earlier in seen.replies[-3:]), default=0),
            len(held & seen.situation) / 4,
            log1p(len(held)),
        ]


def _cosine(one: frozenset[object], other: frozenset[object]) -> float:
    return len(one & other) / sqrt(len(one) * len(other)) if one and other else 0.0


def _bot_texts(example: Example) -> list[str]:
    return [turn.text for turn in example.history if turn.speaker == "bot"]


class _Seen(NamedTuple):
    """The tokens of each part of an example."""

    facts: Bag
    topics: Bag
    subjects: Bag
    names: Bag  # Of the attributes.
    latest: Bag
    situation: Bag
    profile: Bag
    replies: list[Bag]
    bot: Counter[CountedToken]
    user: Counter[CountedToken]
    places: dict[str, int]  # Where a token first stands in a fact.
    lengths: list[float]

    @classmethod
    def of(cls, example: Example) -> _Seen:
        facts = example.knowledge
        parts = [
            bag(" ".join(text[:_LONGEST] for text in texts))
            for texts in (
                [triple.object for triple in facts],
                dict.fromkeys([*topics_of(example.acts), *(item.title for item in example.items)]),
                [triple.subject for triple in facts],
                [*(t.relation for t in facts), *(name for act in example.acts for name in act.attributes)],
                [latest_text(example)],
                [example.situation or ""],
                [entry.value for entry in example.profile[:_PROFILE]],
            )
        ]
        replies = list(map(bag, _bot_texts(example)))
        user = Counter(t for turn in example.history if turn.speaker == "user" for t in bag(turn.text))
        placed = [pair for triple in facts for pair in enumerate(tokenize(triple.object[:_LONGEST]))]
        usual = log1p(sum(map(len, replies)) / len(replies)) - 3 if replies else 0
        lengths = [log1p(len(parts[0])) / 2, log1p(len(parts[1])) / 2, log1p(len(parts[4])) - 2, usual]
        bot = Counter(token for reply in replies for token in reply)
        places = {token: place for place, token in reversed(placed)}
        return cls._make([*parts, replies, bot, user, places, [*lengths, log1p(len(replies)) - 1]])

    def features(self, token: CountedToken, share: float) -> list[float]:
        """`share` is that of the training replies which have the token."""
        text, repeat = token
        share, turns = share + 0.003, len(self.replies) + 2
        return [
            log(share) / 2 + 2,
            min(repeat, 3),
            *(token in part for part in self[:7]),
            token in self.replies[-1] if self.replies else False,
            log1p(self.bot[token]),
            # How much more each side of this dialogue says it than training replies do.
            log((self.bot[token] / share + 2) / turns),
            log((self.user[token] / share + 2) / turns),
            log(2 + self.places.get(text, -1)) / 2,
            not text.isalnum(),
            text.isascii(),
            *self.lengths,
        ]
