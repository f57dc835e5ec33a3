"""The ranker `linear`: items by their popularity, and by how well their names and facts fit the dialogue."""

from collections.abc import Sequence
from itertools import islice
from math import log1p

import numpy as np
from msgspec import Struct

from mgcrs_data.models.base import Context, Training
from mgcrs_data.models.history import latest_text
from mgcrs_data.models.lookup import given_facts
from mgcrs_data.models.parts import Ranker
from mgcrs_data.models.ranking.item_index import ItemIndex, item_index
from mgcrs_data.models.ranking.popularity import RANKED, Popularity, best, fading_topics, ranking
from mgcrs_data.models.sparse import CandidateRanker, Features, RankerSettings, largest
from mgcrs_data.tasks import Example

_FOLDS, _MOST_RANKED_TURNS = 4, 1000


class _State(Struct):
    popularity: Popularity
    ranker: CandidateRanker


class LinearRanker(Ranker):
    settings_type, state_type = RankerSettings, _State
    state: _State

    @classmethod
    def is_used(cls, settings: RankerSettings, context: Context) -> bool:
        return bool(context.catalogue)

    def fit(self, training: Training) -> None:
        context = self.context
        groups = [group for material in training.best_at_hand for group in material.by_dialogue("item")]
        candidates, right = [], []
        for fold in range(_FOLDS):
            # The ranker must learn how far to trust counts that its own dialogue had no part in.
            others = (s for index, group in enumerate(groups) if index % _FOLDS != fold for s in group)
            unseen = Popularity.fit(others, context.catalogue)
            own = [sample for group in groups[fold::_FOLDS] for sample in group]
            for sample in own[: _MOST_RANKED_TURNS // _FOLDS]:
                candidates.append(_candidates(sample.example, unseen, context))
                right.append([item.id for item in sample.answer.items])
        popularity = Popularity.fit((sample for group in groups for sample in group), context.catalogue)
        self.state = _State(popularity, CandidateRanker.fit(candidates, right, self.settings))

    def rank(self, examples: Sequence[Example]) -> list[tuple[str, ...]]:
        ranked = self.state.ranker.rank(
            [_candidates(e, self.state.popularity, self.context) for e in examples]
        )
        ids = item_index(self.context).ids
        return [ranking(example, scores, ids) for example, scores in zip(examples, ranked, strict=True)]


def _candidates(example: Example, popularity: Popularity, context: Context) -> dict[str, Features]:
    """The items that fit best and those that are most popular, each with its evidence."""
    index = item_index(context)
    fits = _fits(example, index, context)
    around = popularity.around(example)
    closest = largest(sum(fits.values(), np.zeros(len(index.ids))), 2 * RANKED)
    chosen = [
        *(index.ids[number] for number in closest),
        *best(around, RANKED),
        *islice(popularity.overall, RANKED),
    ]
    profile = {entry.value: entry.key for entry in example.profile}
    offered = {item.id for turn in example.history for item in turn.items}
    text, most_around = latest_text(example), max(around.values(), default=1.0)
    candidates = {}
    for id_ in dict.fromkeys(chosen):
        number = index.numbers[id_]
        name = index.names[number]
        candidates[id_] = {
            **{source: float(scores[number]) for source, scores in fits.items()},
            "popular": log1p(popularity.overall.get(id_, 0)),
            "around": around.get(id_, 0) / most_around,
            "facts": log1p(index.sizes[number]),
            f"offered {id_ in offered}": 1.0,
            f"profile {profile.get(name)} for {example.goals}": 1.0,
            "topic in name": float(any(topic in name for topic in example.topics) or name in text),
        }
    return candidates


def _fits(example: Example, index: ItemIndex, context: Context) -> dict[str, np.ndarray]:
    """By kind of evidence: each item's fit, as a share of the best item's."""
    topics = fading_topics(example)
    earlier = [index.numbers[i.id] for turn in example.history for i in turn.items if i.id in index.numbers]
    facts = (triple for topic in list(topics)[:2] for triple in given_facts(topic, example, context))
    evidence = {
        "asked": [*example.topics, *(act.topic for act in example.previous_acts if act.topic)],
        "said": index.terms_in(latest_text(example)),
        "said before": index.terms_in(" ".join(turn.text for turn in example.history[-3:-1])),
        "like the last": index.terms[earlier[-1]] if earlier else [],
        "liked": index.terms_in(" ".join(entry.value for entry in example.profile[:50])),
        "linked": [name for triple in facts for name in (triple.subject, triple.object)],
        "background": [name for triple in example.background for name in (triple.subject, triple.object)],
    }
    fits = {"topics": index.match(topics)} | {
        source: index.match(terms) for source, terms in evidence.items()
    }
    return {source: scores / max(scores.max(initial=0), 1e-9) for source, scores in fits.items()}
