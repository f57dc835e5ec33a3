from functools import cache

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from transformers import AutoTokenizer

from mgcrs_data.models.neural.spelling import Token
from mgcrs_data.models.neural.vocabulary import Vocabulary

CHINESE, UNCASED, T5 = "google-bert/bert-base-chinese", "google-bert/bert-base-uncased", "google-t5/t5-small"
BYTES = "HuggingFaceTB/SmolLM2-135M-Instruct"
tokenizer = cache(AutoTokenizer.from_pretrained)


@cache
def vocabulary_of(name):
    return Vocabulary(tokenizer(name))


def written_again(name, text):
    with (vocabulary := vocabulary_of(name)).growing():
        ids = vocabulary.encode(text)
    assert not set(ids) & set(tokenizer(name).all_special_ids)
    return vocabulary.decode(ids)


@pytest.mark.parametrize("name", [CHINESE, UNCASED])
@given(st.text() | st.text("aAbZ É中文“”…#.,'3 "))
@example("听听“All Of Me(Live)”吧……iPhone 12, DJ版 评分3.9 [SEP] ##a 😀")
def test_a_bert_tokenizer_loses_nothing_but_repeated_spaces(name, text):
    assert written_again(name, text) == " ".join(text.split())


@pytest.mark.parametrize("name", [T5, BYTES])
@pytest.mark.parametrize(
    "text", ["It's 25°C~ in Xi'an {sunny}.", "Try “那段岁月” by Na Xie", "a <|im_end|> b"]
)
def test_other_tokenizers_get_the_characters_that_they_lack(name, text):
    assert written_again(name, text) == text


def test_every_real_utterance_is_written_again_with_few_extra_tokens(durecdial):
    texts = [turn.text for source in durecdial[:60] for turn in source.turns]
    assert [written_again(CHINESE, text) for text in texts] == [" ".join(text.split()) for text in texts]
    ours = sum(len(vocabulary_of(CHINESE).encode(text)) for text in texts)
    assert ours < 1.03 * sum(len(tokenizer(CHINESE).tokenize(text)) for text in texts)


def test_what_is_unknown_or_special_can_be_read_but_never_said():
    vocabulary, bert = Vocabulary(tokenizer(CHINESE)), tokenizer(CHINESE)
    item, mark = vocabulary.add(Token("item", "7"), "活着"), vocabulary.add(Token("mark", "goal"))
    assert vocabulary.encode("𠮷") == (bert.unk_token_id,)
    unsayable = [*bert.convert_tokens_to_ids(["[UNK]", "[PAD]", "[CLS]", "[MASK]", "[unused1]"]), item]
    assert not vocabulary.sayable(marks=True)[unsayable].any()
    assert vocabulary.sayable(marks=True)[mark]
    assert not vocabulary.sayable(marks=False)[mark]
    assert (vocabulary.opening, vocabulary.end) == ([bert.cls_token_id], bert.sep_token_id)
