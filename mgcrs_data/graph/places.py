"""Whether two places can both be where something is."""

from collections.abc import Iterable
from functools import cache
from itertools import combinations

from mgcrs_data.graph.names import Matcher
from mgcrs_data.graph.ontology import rules


def lie_apart(places: Iterable[str]) -> bool:
    """Whether they name two countries, two provinces or two cities. 美国 and 加利福尼亚州 do not."""
    return any(
        one.isdisjoint(other)
        for level in zip(*map(_named, places), strict=True)
        for one, other in combinations(set(filter(None, level)), 2)
    )


def _named(text: str) -> list[frozenset[str]]:
    """The known places in a text, level by level."""
    matcher, levels = _gazetteer()
    found = matcher.find(text)
    return [frozenset(places[name] for name in found if name in places) for places in levels]


@cache
def _gazetteer() -> tuple[Matcher, list[dict[str, str]]]:
    levels = [
        {name: place for place in places for name in place.split("|")}
        for places in rules("places.toml", dict[str, list[str]]).values()
    ]
    return Matcher(name for places in levels for name in places), levels
