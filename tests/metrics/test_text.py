import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU

from mgcrs_data.errors import DataError
from mgcrs_data.metrics import PROTOCOLS, estimate, overlap, score_text, text, tokenize


def lines(shared, corpus):
    files = (shared / "scoring" / f"{corpus}.{side}.txt" for side in ("hyp", "ref"))
    return [file.read_text("utf-8").splitlines() for file in files]


def longest_common(ours, theirs):
    row = [0] * (len(theirs) + 1)
    for token in ours:
        above, row = row, [0]
        for index, other in enumerate(theirs):
            row.append(above[index] + 1 if token == other else max(row[-1], above[index + 1]))
    return row[-1]


def independent_scores(outputs, references):
    pairs = [
        (tokenize(output), tokenize(reference)) for output, reference in zip(outputs, references, strict=True)
    ]
    ours, theirs = ([" ".join(tokens) for tokens in side] for side in zip(*pairs, strict=True))
    scores = {
        "f1": np.mean([2 * (Counter(a) & Counter(b)).total() / len(a + b) for a, b in pairs]),
        "rouge_l": np.mean([2 * longest_common(a, b) / len(a + b) for a, b in pairs]),
    }
    for n in (1, 2):
        bleu = BLEU(tokenize="none", smooth_method="none", max_ngram_order=n, force=True)
        scores[f"bleu{n}"] = bleu.corpus_score(ours, [theirs]).score / 100
        grams = [tuple(a[i : i + n]) for a, _ in pairs for i in range(len(a) - n + 1)]
        scores[f"dist{n}"] = len(set(grams)) / max(len(grams), 1)
    return scores


def values(scores):
    return {name: score.value for name, score in scores.metrics.items()}


def test_standard_agrees_with_sacrebleu_and_plain_code_on_real_replies(shared):
    outputs, references = lines(shared, "durecdial")
    assert values(score_text(outputs, references)) == pytest.approx(independent_scores(outputs, references))


@given(
    st.lists(
        st.tuples(st.text("好天a ，", max_size=8), st.text("好天a，", min_size=1, max_size=8)), min_size=1
    )
)
def test_standard_agrees_with_them_on_short_empty_and_repetitive_replies(pairs):
    outputs, references = zip(*pairs, strict=True)
    assert values(score_text(outputs, references)) == pytest.approx(independent_scores(outputs, references))


@pytest.mark.parametrize("corpus", ["durecdial", "tgredial"])
def test_the_unimind_protocols_give_what_the_authors_scorer_printed(shared, mgcrs, corpus):
    folder = shared / "scoring"
    files = [folder / f"{corpus}.{side}.txt" for side in ("hyp", "ref")]
    printed = json.loads(
        mgcrs("bench", "score-text", *files, "--protocol", f"unimind-{corpus}", "--json").stdout
    )
    assert printed["signature"].startswith(f"protocol:unimind-{corpus}|test:")
    for name, value in json.loads((folder / "expected.json").read_text())[f"{corpus}_response"].items():
        assert printed["metrics"][name]["value"] == pytest.approx(value, abs=1e-6)


def test_a_vocabulary_larger_than_unicode_gives_the_same_subsequences(monkeypatch):
    monkeypatch.setattr(overlap, "_CODE_POINTS", 2)
    counts, _ = overlap.overlap(["a b c d", ""], ["b x d a", "a"], str.split)
    assert counts.subsequence.tolist() == [2, 0]


def test_knowledge_f1_covers_only_the_turns_that_have_triples():
    tally = text.knowledge(
        ["评分3.9", "你好", "不知道"], [["3.9"], [], ["成都", "川菜"]], PROTOCOLS["standard"]
    )
    assert estimate(tally, np.arange(3))["knowledge_f1"].value == pytest.approx((2 * 3 / 8 + 0) / 2)


def test_dist_has_no_interval_and_the_others_do(shared):
    metrics = score_text(*lines(shared, "durecdial")).metrics
    assert {name for name, score in metrics.items() if score.low is None} == {"dist1", "dist2"}
    assert metrics["bleu2"].low < metrics["bleu2"].value < metrics["bleu2"].high


def test_the_signature_follows_the_references_and_not_the_outputs():
    signature = score_text(["a", "b"], ["c", "d"]).signature
    assert (
        signature
        == score_text(["x", "y"], ["c", "d"]).signature
        != score_text(["a", "b"], ["c", "e"]).signature
    )


def test_nothing_to_score_against_is_an_error():
    with pytest.raises(DataError, match="no references"):
        score_text(["a"], [" "])


@pytest.mark.parametrize(
    ("content", "f1"),
    [
        ("你好\n再见\n".encode(), 1),
        ("你好\r\n再见".encode("gbk"), 1),
        ("你好\n再见\n\n\n".encode("utf-16"), 1),
        ("你\u2028好\n再见\n".encode("utf-8-sig"), 1),
        ("\n再见\n".encode(), 0.5),
        ("你好\n\n".encode(), 0.5),
    ],
)
def test_files_are_read_as_people_save_them_and_a_blank_line_is_an_empty_reply(mgcrs, tmp_path, content, f1):
    (tmp_path / "hyp").write_bytes(content)
    (tmp_path / "ref").write_text("你好\n再见\n\n", "utf-8")
    printed = json.loads(mgcrs("bench", "score-text", tmp_path / "hyp", tmp_path / "ref", "--json").stdout)
    assert (printed["n"], printed["metrics"]["f1"]["value"]) == (2, f1)


@pytest.mark.parametrize("outputs", ["a\n", "a\nb\nc\n"])
def test_files_of_different_lengths_are_refused(mgcrs, tmp_path, outputs):
    (tmp_path / "hyp").write_text(outputs)
    (tmp_path / "ref").write_text("a\nb\n")
    assert (
        "for 2 references"
        in mgcrs("bench", "score-text", tmp_path / "hyp", tmp_path / "ref", status=1).stderr
    )
