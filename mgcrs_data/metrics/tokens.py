"""The tokenizers of the protocols."""

import re
import string
import unicodedata
from collections.abc import Callable
from functools import cache
from typing import Any

Tokenizer = Callable[[str], list[str]]

# The blocks that BERT counts as Chinese characters.
_BERT_HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002ceaf\U0002f800-\U0002fa1f"
# All of Han, with 々 and 〇, then kana, bopomofo and hangul.
_CJK = _BERT_HAN + "\U0002ceb0-\U000323af\u3005-\u3007\u3041-\u312f\uac00-\ud7a3"
_INVISIBLE = "\u200b-\u200f\u2060\ufe0e\ufe0f\ufeff"
TOKEN = re.compile(rf"[^\W_{_CJK}]+|[^\s{_INVISIBLE}]")
_IS_HAN = re.compile(f"[{_BERT_HAN}]").match
_TITLES = re.compile("《.*》", re.DOTALL)


def normalize(text: str) -> str:
    """NFKC, in lower case."""
    # Equal to NFKC by its definition, and several times as fast on Chinese: the second step is skipped
    # for text that has nothing to compose.
    return unicodedata.normalize("NFC", unicodedata.normalize("NFKD", text)).lower()


def tokenize(text: str) -> list[str]:
    """The `standard` tokens: a CJK character, a run of letters or digits, or a punctuation mark or symbol."""
    return TOKEN.findall(normalize(text))


def bert_tokens(text: str) -> list[str]:
    """As BERT's basic tokenizer, uncased: a Chinese character, a punctuation mark, or a run of others."""
    return "".join(map(_bert_spelling, unicodedata.normalize("NFD", text.lower()))).split()


@cache
def _bert_spelling(character: str) -> str:
    category = unicodedata.category(character)
    if character in "\t\n\r":
        return " "
    if category[0] == "C" or category == "Mn" or character == "\ufffd":
        return ""
    stands_alone = category[0] == "P" or character in string.punctuation or _IS_HAN(character)
    return f" {character} " if stands_alone else character


def tgredial_tokens(text: str) -> list[str]:
    """Jieba's words, with one token for everything from the first 《 to the last 》."""
    before, *after = _TITLES.split(text.replace(" ", ""))
    return [*chinese_words(before), "<movie>", *chinese_words(after[0])] if after else chinese_words(before)


def chinese_words(text: str) -> list[str]:
    words: list[str] = _jieba().lcut(text)
    return words


@cache
def _jieba() -> Any:
    import jieba

    # Not jieba's shared tokenizer, whose dictionary other code can change, and not `initialize`, which
    # trusts a cache file in the shared temporary folder.
    cutter = jieba.Tokenizer()
    cutter.FREQ, cutter.total = cutter.gen_pfdict(cutter.get_dict_file())
    cutter.initialized = True
    return cutter
