import unicodedata
from itertools import pairwise

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from tokenizers import normalizers, pre_tokenizers

from mgcrs_data.metrics.numbering import Numbering
from mgcrs_data.metrics.tokens import bert_tokens, normalize, tgredial_tokens, tokenize

texts = st.text() | st.text("周杰伦のab9Ａ３é\u0301İ℃，._ \n\u200b\u3000😀𠀀")


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("周杰伦的《Mojito》，9.5分！", "周 杰 伦 的 《 mojito 》 , 9 . 5 分 !"),
        ("周杰伦 的 歌", "周 杰 伦 的 歌"),
        ("ＴＦＢＯＹＳ２０２０", "tfboys2020"),
        ("It's café_au-lait...", "it ' s café _ au - lait . . ."),
        ("二〇〇八年のうた", "二 〇 〇 八 年 の う た"),
        ("好\u200b😀", "好 😀"),
    ],
)
def test_a_standard_token_is_a_cjk_character_a_run_or_a_mark(text, tokens):
    assert tokenize(text) == tokens.split()


@given(texts)
def test_normalizing_is_nfkc_in_lower_case(text):
    assert normalize(text) == unicodedata.normalize("NFKC", text).lower()


@given(st.lists(st.lists(texts, max_size=4), max_size=3))
@example([["ab", "cd", "", "好 好"], ["cd 好a"]])
def test_bulk_numbering_finds_the_tokens_of_tokenize(batches):
    numbering, pairs = Numbering(tokenize), set()
    for batch in batches:
        numbers, lengths = numbering(batch)
        for text, (start, end) in zip(batch, pairwise([0, *lengths.cumsum()]), strict=True):
            pairs |= set(zip(tokenize(text), numbers[start:end].tolist(), strict=True))
    assert len(pairs) == len({token for token, _ in pairs}) == len({number for _, number in pairs})


def test_bert_tokens_are_those_of_the_tokenizers_library(shared):
    lines = (shared / "scoring" / "tgredial.ref.txt").read_text("utf-8").splitlines()
    for line in [*lines, "Café NAÏVE $5+℃ a\tb\u00a0c\x00d\u200be"]:
        pieces = pre_tokenizers.BertPreTokenizer().pre_tokenize_str(
            normalizers.BertNormalizer().normalize_str(line)
        )
        assert bert_tokens(line) == [piece for piece, _ in pieces]


def test_tgredial_tokens_fold_everything_between_the_titles():
    assert tgredial_tokens("推荐 《甲》和《乙》 这部电影") == ["推荐", "<movie>", "这部", "电影"]
