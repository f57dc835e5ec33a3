"""The topics that a turn could take up, each with the reasons for it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice, repeat
from math import log1p
from operator import add

from msgspec import Struct

from mgcrs_data.models.base import Context
from mgcrs_data.models.facts import given_facts
from mgcrs_data.models.planning.cues import Beliefs, log_odds, move
from mgcrs_data.models.situation import goal_runs, latest_text, previous_topic, recent_topics
from mgcrs_data.models.sparse import Features
from mgcrs_data.models.wording.slots import QUOTED
from mgcrs_data.tasks import Example, Sample, goals_of, topics_of

NO_TOPIC = ""
_LONGEST_NAME, _PER_SOURCE = 40, 8


class Habits(Struct, dict=True):
    """Which new topics training turns took up, under each goal and after each topic."""

    following: dict[str, dict[str, int]]

    @classmethod
    def fit(cls, samples: Iterable[Sample]) -> Habits:
        following: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for sample in samples:
            recent = recent_topics(sample.example)
            new = [topic for topic in topics_of(sample.answer.acts) if topic not in recent[:1]]
            for key in _habit_keys("+".join(goals_of(sample.answer.acts)), recent).values():
                following[key].update(new)
        return cls({key: dict(counts.most_common()) for key, counts in following.items()})

    @cached_property
    def _by_start(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for topic in self.following.get("", ()):
            index[topic[:2]].append(topic)
        return index

    def named_in(self, text: str) -> list[str]:
        """The training topics that a text contains."""
        starts = dict.fromkeys([*map(add, text, text[1:], strict=False), *text])
        return [topic for start in starts for topic in self._by_start.get(start, ()) if topic in text]


def _habit_keys(goal: str, recent: Sequence[str]) -> dict[str, str]:
    keys = {"anywhere": "", "goal": f"goal {goal}"}
    for age, topic in enumerate(recent[:2]):
        keys |= {f"after {age}": f"after {topic}", f"goal after {age}": f"goal {goal} after {topic}"}
    return keys


def topic_candidates(
    example: Example,
    goal: str,
    beliefs: Beliefs,
    habits: Habits,
    context: Context,
    titles: Iterable[str] = (),
) -> dict[str, Features]:
    """Candidates from the history, the profile, the graph, training and `titles`, and `NO_TOPIC`."""
    recent, previous = recent_topics(example), previous_topic(example)
    reasons: defaultdict[str, list[str]] = defaultdict(list)
    sources = _from_dialogue(example, habits, context), _from_facts(example, recent, context)
    for name, reason in chain(*sources, zip(titles, repeat("title"))):
        if 0 < len(name) <= _LONGEST_NAME or name in recent:
            reasons[name].append(reason)
    counts = {source: habits.following.get(key, {}) for source, key in _habit_keys(goal, recent).items()}
    for seen in counts.values():
        for name in islice(seen, _PER_SOURCE):
            reasons.setdefault(name, [])

    past_goal = goal_runs(example)[0][0]
    stage = f"{goal} after {past_goal}"
    odds = {kind: log_odds(beliefs.get(("move", (kind,)), 0)) for kind in ("none", "same", "new")}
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


def _from_dialogue(example: Example, habits: Habits, context: Context) -> Iterator[tuple[str, str]]:
    for age, topic in enumerate(recent_topics(example)[:_PER_SOURCE]):
        yield topic, f"topic {min(age, 3)}"
    text = latest_text(example)
    yield from ((name.strip(), "quoted") for name in QUOTED.findall(text))
    known = habits.named_in(text)
    yield from (
        (name, "part" if any(name in other != name for other in known) else "known") for name in known
    )
    if context.graph is not None:
        yield from ((name, "entity") for name in context.graph.mentions(text))
    for turn in example.history[-2:]:
        yield from ((name, "earlier") for name in habits.named_in(turn.text))
    for entry in example.profile:
        yield entry.value, f"profile {entry.key}"
        yield from ((name, "in profile") for name in habits.named_in(entry.value))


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
