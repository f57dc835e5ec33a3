"""Scores of replies."""

from collections.abc import Sequence

from mgcrs_data.metrics.overlap import Overlap, overlap
from mgcrs_data.metrics.protocols import Protocol
from mgcrs_data.metrics.tally import Floats, Integers, Tally, divide, mean


def f_score(shared: Integers, counts: Overlap) -> Floats:
    """The harmonic mean of the shares of output and reference that are `shared`."""
    return divide(2 * shared, counts.output_length + counts.reference_length)


def replies(outputs: Sequence[str], references: Sequence[str], protocol: Protocol) -> Tally:
    """`f1`, `bleu1`, `bleu2`, `rouge_l`, `dist1` and `dist2`."""
    counts, (unigrams, bigrams) = overlap(outputs, references, protocol.tokenize)
    return {
        "f1": mean(f_score(counts.unigrams, counts)),
        "bleu1": protocol.bleu(counts, 1),
        "bleu2": protocol.bleu(counts, 2),
        "rouge_l": mean(f_score(counts.subsequence, counts)),
        "dist1": unigrams,
        "dist2": bigrams,
    }


def knowledge(outputs: Sequence[str], facts: Sequence[Sequence[str]], protocol: Protocol) -> Tally:
    """`knowledge_f1`: token F1 against the objects of each turn's gold triples, where it has some."""
    grounded = [output if objects else "" for output, objects in zip(outputs, facts, strict=True)]
    counts, _ = overlap(grounded, [" ".join(objects) for objects in facts], protocol.tokenize)
    return {"knowledge_f1": mean(f_score(counts.unigrams, counts), [bool(objects) for objects in facts])}
