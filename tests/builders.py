"""Short ways to write dialogues in tests, and a hypothesis strategy for any dialogue."""

from hypothesis import strategies as st

from mgcrs_data.corpus import SPLITS, TYPES, Act, Dialogue, Item, ProfileEntry, Triple, Turn


def dialogue(id, *turns, **fields):
    """Turns given as plain strings alternate, and the user opens."""
    turns = [Turn(("user", "bot")[i % 2], t) if isinstance(t, str) else t for i, t in enumerate(turns)]
    return Dialogue(**{"id": id, "corpus": "test", "language": "zh", "turns": tuple(turns), **fields})


def _some(strategy, **sizes):
    return st.lists(strategy, **{"max_size": 2, **sizes}).map(tuple)


_text = st.text(max_size=8)
_triples = _some(st.builds(Triple, _text, _text, _text))
_profile = _some(st.builds(ProfileEntry, _text, _text))
_act = st.builds(Act, st.sampled_from(TYPES), st.none() | _text, _some(_text), st.none() | _text)
turns = st.builds(
    Turn,
    st.sampled_from(["user", "bot"]),
    _text,
    st.none() | _text,
    _some(_act),
    _some(st.builds(Item, _text, _text)),
    _triples,
    _profile,
)
dialogues = st.builds(
    Dialogue,
    id=_text,
    corpus=_text,
    language=st.sampled_from(["zh", "en"]),
    split=st.sampled_from([*SPLITS, None]),
    situation=st.none() | _text,
    user_id=st.none() | _text,
    profile=_profile,
    bot_profile=_profile,
    knowledge=_triples,
    turns=_some(turns, min_size=1, max_size=5),
)
