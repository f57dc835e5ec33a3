import pytest
from hypothesis import given
from hypothesis import strategies as st

from mgcrs_data.graph.names import Matcher

KNOWN = Matcher(
    [
        *("功夫", "功夫熊猫", "家", "我们", "2012", "一一（2000年电影）", "英雄(2002)", "英雄(1992)"),
        *("Lady Gaga", "Dune", "Amélie", "Up", "It", "Her", "Like That"),
    ]
)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("功夫熊猫比功夫好，功夫熊猫更好", ["功夫熊猫", "功夫"]),
        ("回家看《家》，2012年看《2012》", ["家", "2012"]),
        ("回家，在2012年", []),
        ("听LADY  gaga的歌, dunes", ["Lady Gaga"]),
        ("一一和英雄，尤其是英雄（2002）", ["一一（2000年电影）", "英雄", "英雄(2002)"]),
        ("How about 2012?", ["2012"]),
        ("I read 2012 pages in 2012.", []),
    ],
)
def test_mentions_are_whole_names_in_order(text, names):
    assert KNOWN.find(text) == names


@pytest.mark.parametrize(
    ("text", "names"),
    [
        *((text, []) for text in ("How long is it?", "It has 369 pages.", "Fine. It's long", "Look her up!")),
        *((text, []) for text in ("HOW LONG IS IT?", "How Long Is It", "I like that", "我们看电影吧")),
        *((text, ["It"]) for text in ("Try It", "Who wrote It?", '"it" is long', "Is it as good as It?")),
        ("Like That is a song", ["Like That"]),
        ("我们看《我们》吧", ["我们"]),
        ("is dune good?", ["Dune"]),
    ],
)
def test_everyday_words_are_a_name_only_in_quotes_or_with_a_capital(text, names):
    assert KNOWN.find(text) == names


@given(
    st.lists(st.sampled_from(["功 夫", "ＤＵＮＥ", "Ame\u0301lie", "lady\n gaga", "ß", "…", "㎡", " ", "好"]))
)
def test_spans_point_into_the_original_text(pieces):
    text = "，".join(pieces)
    named = [(name, piece) for piece in pieces for name in KNOWN.find(piece)]
    assert [(found.name, text[found.start : found.end]) for found in KNOWN.spans(text)] == named
    assert len(named) == sum(len(piece) > 1 for piece in pieces)
