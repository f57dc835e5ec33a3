"""Minimum Bayes risk decoding over splices: the join of candidates with the highest expected F1."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from itertools import islice, pairwise, repeat
from math import fsum

from mgcrs_data.metrics.tokens import TOKEN, normalize, tokenize
from mgcrs_data.models.base import Count, Settings, Share
from mgcrs_data.models.history import recent_topics
from mgcrs_data.models.nlg.mbr import Bag, CountedToken, bag
from mgcrs_data.models.nlg.verbalisation import WORDS
from mgcrs_data.tasks import Example, topics_of

Spelled = tuple[str, ...]

_STOPS, _BRACKETS = frozenset(",。!?~;."), ("『』", "《》", "“”", "「」", "【】", "[]", "()", "（）")
_STUTTER = re.compile(r"([^\W\d]{3,})\s?\1|([^\W\d])\2\2")
# Two replies are joined where they share this many tokens, so that every short phrase is someone's.
_SHARED = 3


class SpliceSettings(Settings, frozen=True, kw_only=True):
    splice_donors: Count = 16  # The best candidates, from which a part may be taken.
    splice_beam: Count = 2
    splice_rounds: Count = 2
    splice_cost: Share = 0.008  # A reply that someone wrote whole is safer, so a join must gain this much F1.


def mbr_splice(
    candidates: Iterable[str],
    expected: Mapping[CountedToken, float],
    allowed: Callable[[str], bool],
    example: Example,
    settings: SpliceSettings,
) -> str:
    """`expected` gives each token the probability that the gold reply has it. There must be a candidate."""
    length = fsum(expected.values())

    def worth(text: str) -> float:
        tokens = bag(text)
        return 2 * fsum(map(expected.get, tokens, repeat(0))) / (len(tokens) + length + 1e-9)

    def best(values: dict[str, float], count: int) -> list[str]:
        return sorted(values, key=lambda text: (-values[text], text))[:count]

    values = {text: worth(text) for text in candidates}
    # Every candidate was given the same topics, so sharing one says no more than sharing a token.
    topics = sorted({*topics_of(example.acts), *recent_topics(example)[:2]}, key=lambda t: (-len(t), t))
    unit = re.compile(rf"\s*(?:{'|'.join([*map(re.escape, topics), TOKEN.pattern])})")
    facts = "".join(tokenize(" ".join(triple.object for triple in example.knowledge)))
    joints: defaultdict[Spelled, list[tuple[str, int]]] = defaultdict(list)
    for donor in best(values, settings.splice_donors):
        for joint, place in _joints(donor, unit):
            # Joining at a phrase that stands twice in the facts would give one value for the other.
            if facts.count("".join(joint)) < 2:
                joints[joint].append((donor, place))
    for joins in range(1, settings.splice_rounds + 1):
        made = {
            text: worth(text) - joins * settings.splice_cost
            for own in best(values, settings.splice_beam)
            for joint, cut in _joints(own, unit)
            for donor, place in joints.get(joint, ())
            for text in (own[:cut] + donor[place:], donor[:place] + own[cut:])
            if text not in values
        }
        sound = (text for text in best(made, len(made)) if well_formed(text) and allowed(text))
        values |= {text: made[text] for text in islice(sound, settings.splice_beam)}
    return _polished(best(values, 1)[0], worth, example)


def _polished(reply: str, worth: Callable[[str], float], example: Example) -> str:
    """With the pronouns, brackets and closing mark that this dialogue is likeliest to use."""
    names = [*topics_of(example.acts), *(item.name for item in example.items), *WORDS["compounds"]]
    fixed = "".join([*(name for name in names if name in reply), *(t.object for t in example.knowledge)])
    for pair in WORDS["interchangeable"]:
        ways = (str.maketrans(old, new) for old, new in (pair, pair[::-1]) if set(old).isdisjoint(fixed))
        reply = max([reply, *map(reply.translate, ways)], key=worth)
    endings: list[str] = WORDS["endings"].get(example.language, [])
    body = reply.rstrip("".join(endings) + "，,")
    return max([body + ending for ending in endings if body[-1:].isalnum()] or [reply], key=worth)


@lru_cache(maxsize=4096)
def _joints(text: str, unit: re.Pattern[str]) -> list[tuple[Spelled, int]]:
    """The places where a reply can be cut, each with what another must have there: a phrase, or a pause."""
    found = list(unit.finditer(text))
    tokens = [normalize(match[0]).strip() for match in found]
    joints, pauses = [], 0
    for count, (match, following) in enumerate(pairwise(found), 1):
        if count >= _SHARED:
            joints.append((tuple(tokens[count - _SHARED : count]), match.end()))
        if tokens[count - 1] not in _STOPS or tokens[count] in _STOPS or following[0][0].isdigit():
            continue
        # An opening such as "well," can only stand for another, and a mere "OK." can end no other reply.
        pauses += 1
        if len(tokens) - count > _SHARED:
            joints.append((("," if tokens[count - 1] == "," else ".", str(pauses == 1)), match.end()))
    return joints


def well_formed(text: str) -> bool:
    """Its brackets are closed, and it says nothing twice."""
    if _STUTTER.search(text) or any(text.count(pair[0]) != text.count(pair[1]) for pair in _BRACKETS):
        return False
    clauses = [bag(clause) for clause in re.split(r"[，。！？~～；,!?;]|\.\s", text) if clause.strip()]
    return not any(_echoes(one, other) for index, one in enumerate(clauses) for other in clauses[:index])


def _echoes(one: Bag, other: Bag) -> bool:
    return len(one & other) > 0.6 * min(len(one), len(other))
