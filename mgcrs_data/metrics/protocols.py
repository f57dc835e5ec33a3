"""The named ways to score. Everything in which they differ is on this page."""

from typing import Literal, NamedTuple

from mgcrs_data.errors import UsageError
from mgcrs_data.metrics.bleu import Bleu, corpus_bleu, swapped_sentence_bleu
from mgcrs_data.metrics.tokens import Tokenizer, bert_tokens, tgredial_tokens, tokenize

# Part of every signature. Raise it when any output would get another score.
SCORER_VERSION = 2


class Protocol(NamedTuple):
    name: str
    tokenize: Tokenizer
    bleu: Bleu
    # The classes of a macro average: those in the gold, in gold or output, or those that score above 0.
    goal_classes: Literal["gold", "seen", "scoring"]
    # Whether no topic, for a turn that has none, is a right answer, or a turn that is not counted.
    empty_topic_is_correct: bool


PROTOCOLS = {
    protocol.name: protocol
    for protocol in (
        Protocol("standard", tokenize, corpus_bleu, "gold", empty_topic_is_correct=False),
        Protocol("unimind-durecdial", bert_tokens, corpus_bleu, "seen", empty_topic_is_correct=True),
        Protocol(
            "unimind-tgredial", tgredial_tokens, swapped_sentence_bleu, "scoring", empty_topic_is_correct=True
        ),
    )
}


def get_protocol(name: str) -> Protocol:
    if name not in PROTOCOLS:
        raise UsageError(f"unknown protocol {name!r}; the protocols are {', '.join(PROTOCOLS)}")
    return PROTOCOLS[name]
