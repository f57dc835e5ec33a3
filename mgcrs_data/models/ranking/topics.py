"""The topics that a turn could take up, each with the reasons for it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice, repeat
from math import log1p

from msgspec import Struct

from mgcrs_data.graph.mentions import QUOTED
from mgcrs_data.graph.names import SubstringIndex
from mgcrs_data.models.act_labels import LabelProbs, log_odds
from mgcrs_data.models.base import Context
from mgcrs_data.models.history import goal_name, goal_runs, latest_text, move, previous_topic, recent_topics
from mgcrs_data.models.lookup import given_facts
from mgcrs_data.models.sparse import Features
from mgcrs_data.tasks import Example, Sample, TopicChoice, topics_of

NO_TOPIC = ""
_LONGEST_NAME, _PER_SOURCE = 40, 8


class TopicTransitions(Struct, dict=True):
    """Which new topics training turns took up, under each goal and after each topic."""

    following: dict[str, dict[str, int]]

    @classmethod
    def fit(cls, samples: Iterable[Sample]) -> TopicTransitions:
        following: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for sample in samples:
            recent = recent_topics(sample.example)
            new = [topic for topic in topics_of(sample.answer.acts) if topic not in recent[:1]]
            for key in _transition_keys(goal_name(sample.answer.acts), recent).values():
                following[key].update(new)
        return cls({key: dict(counts.most_common()) for key, counts in following.items()})

    @cached_property
    def _index(self) -> tuple[SubstringIndex, dict[str, int]]:
        topics = self.following.get("", {})
        return SubstringIndex(topics), {topic: rank for rank, topic in enumerate(topics)}

    def named_in(self, text: str) -> list[str]:
        """The training topics that a text contains. Of those that start alike, the commonest is first."""
        index, ranks = self._index
        return sorted(
            index.find(text), key=lambda topic: (len(topic) == 1, text.find(topic[:2]), ranks[topic])
        )


def held_out_transitions(groups: Sequence[list[Sample]]) -> dict[str, TopicTransitions]:
    """By dialogue: a ranker must learn how far to trust counts that its own dialogue had no part in."""
    halves = [TopicTransitions.fit(s for group in groups[half::2] for s in group) for half in (1, 0)]
    return {group[0].example.dialogue: halves[index % 2] for index, group in enumerate(groups)}


def topicless_goals(samples: Sequence[Sample]) -> list[str]:
    acts = [act for sample in samples for act in sample.answer.acts]
    return sorted({act.goal_or_type for act in acts} - {act.goal_or_type for act in acts if act.topic})


def choose_topics(scores: dict[str, float], threshold: float) -> TopicChoice:
    """The best candidate, and any further one whose score is over the threshold."""
    ranked = tuple(name for name in scores if name != NO_TOPIC)
    if next(iter(scores)) == NO_TOPIC:
        return TopicChoice((), ranked[:10])
    return TopicChoice((ranked[0], *(name for name in ranked[1:] if scores[name] > threshold)), ranked[:10])


def _transition_keys(goal: str, recent: Sequence[str]) -> dict[str, str]:
    keys = {"anywhere": "", "goal": f"goal {goal}"}
    for age, topic in enumerate(recent[:2]):
        keys |= {f"after {age}": f"after {topic}", f"goal after {age}": f"goal {goal} after {topic}"}
    return keys


def topic_candidates(
    example: Example,
    goal: str,
    probs: LabelProbs,
    transitions: TopicTransitions,
    context: Context,
    titles: Iterable[str] = (),
) -> dict[str, Features]:
    """Candidates from the history, the profile, the graph, training and `titles`, and `NO_TOPIC`."""
    recent, previous = recent_topics(example), previous_topic(example)
    reasons: defaultdict[str, list[str]] = defaultdict(list)
    sources = _from_dialogue(example, transitions, context), _from_facts(example, recent, context)
    for name, reason in chain(*sources, zip(titles, repeat("title"))):
        if 0 < len(name) <= _LONGEST_NAME or name in recent:
            reasons[name].append(reason)
    counts = {
        source: transitions.following.get(key, {}) for source, key in _transition_keys(goal, recent).items()
    }
    for seen in counts.values():
        for name in islice(seen, _PER_SOURCE):
            reasons.setdefault(name, [])

    past_goal = goal_runs(example)[0][0]
    stage = f"{goal} after {past_goal}"
    odds = {kind: log_odds(probs.get(("move", (kind,)), 0)) for kind in ("none", "same", "new")}
    text, candidates = latest_text(example).casefold(), {}
    for name, found in {NO_TOPIC: [], **reasons}.items():
        kind = move(name, previous)
        flags = [
            kind,
            *found,
            *([f"said {kind}", f"said {min(len(name), 4)}"] if name and name.casefold() in text else []),
        ]
        features = dict.fromkeys(
            [*flags, *(f"{flag} in {goal}" for flag in flags), f"{kind} in {stage}"], 1.0
        )
        features[f"cue {kind}"] = odds[kind] / 2
        features[f"{kind} goal stays {goal == past_goal}"] = 1.0
        if kind == "new":
            features |= {
                f"habit {source}": log1p(seen[name]) for source, seen in counts.items() if name in seen
            }
        candidates[name] = features
    return candidates


def _from_dialogue(
    example: Example, transitions: TopicTransitions, context: Context
) -> Iterator[tuple[str, str]]:
    for age, topic in enumerate(recent_topics(example)[:_PER_SOURCE]):
        yield topic, f"topic {min(age, 3)}"
    text = latest_text(example)
    yield from ((name.strip(), "quoted") for name in QUOTED.findall(text))
    known = transitions.named_in(text)
    yield from (
        (name, "part" if any(name in other != name for other in known) else "known") for name in known
    )
    if context.graph is not None:
        yield from ((name, "entity") for name in context.graph.mentions(text))
    for turn in example.history[-2:]:
        yield from ((name, "earlier") for name in transitions.named_in(turn.text))
    for entry in example.profile:
        yield entry.value, f"profile {entry.key}"
        yield from ((name, "in profile") for name in transitions.named_in(entry.value))


def _from_facts(example: Example, recent: Sequence[str], context: Context) -> Iterator[tuple[str, str]]:
    for turn in example.history[-4:]:
        for triple in turn.knowledge:
            yield triple.subject, f"stated subject {triple.relation}"
            yield triple.object, f"stated object {triple.relation}"
    for subject in dict.fromkeys(triple.subject for triple in example.background):
        yield subject, "background"
    liked = [entry.value for entry in example.profile[-2:]]
    for source, entities in (("topic", recent[:2]), ("profile", liked)):
        for entity in entities:
            for triple in given_facts(entity, example, context)[: 4 * _PER_SOURCE]:
                yield (
                    triple.object if triple.subject == entity else triple.subject,
                    f"{source} {triple.relation}",
                )
