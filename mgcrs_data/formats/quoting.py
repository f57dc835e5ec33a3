"""Which descriptions a Chinese turn quotes, for corpora that give triples for the whole dialogue."""

from collections.abc import Sequence
from functools import lru_cache
from operator import add

from mgcrs_data.corpus.identity import bare
from mgcrs_data.corpus.model import Triple

# A turn quotes a description if it repeats this many of its character pairs, or this share of them.
_QUOTED_PAIRS, _QUOTED_SHARE = 5, 0.6


def quoted(descriptions: Sequence[Triple], letters: str, topic: str) -> list[Triple]:
    """For each relation, the description that the turn's `bare` text is closest to, its topic aside."""
    if not descriptions:
        return []
    said, name = _pairs_of(letters), _pairs(topic)
    best: dict[str, tuple[float, Triple]] = {}
    for triple in descriptions:
        pairs = _pairs(triple.object)
        if not (shared := len((pairs & said) - name)):
            continue
        closeness = max(shared / _QUOTED_PAIRS, shared / len(pairs) / _QUOTED_SHARE)
        if closeness >= 1 and closeness > best.get(triple.relation, (0,))[0]:
            best[triple.relation] = closeness, triple
    return [triple for _, triple in best.values()]


def _pairs_of(letters: str) -> frozenset[str]:
    return frozenset(map(add, letters, letters[1:], strict=False))


@lru_cache(maxsize=2048)
def _pairs(text: str) -> frozenset[str]:
    return _pairs_of(bare(text))
