import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, ndcg_score, precision_recall_fscore_support
from sklearn.preprocessing import MultiLabelBinarizer

from mgcrs_data.metrics import PROTOCOLS, estimate, labels, ranking

STANDARD, DURECDIAL, TGREDIAL = PROTOCOLS.values()


def values(tally):
    examples = len(next(iter(tally.values())).statistics)
    return {name: one.value for name, one in estimate(tally, np.arange(examples)).items()}


def listed(goals):
    return [[goal] if isinstance(goal, str) else goal for goal in goals]


@pytest.fixture
def made_up(shared):
    lists = json.loads((shared / "scoring" / "labels.json").read_text("utf-8"))
    return {key: (listed(pair["predicted"]), listed(pair["gold"])) for key, pair in lists.items()}


@pytest.mark.parametrize(
    ("key", "tally"),
    [
        ("durecdial_goal", lambda ours, gold: labels.goals(ours, gold, DURECDIAL)),
        ("tgredial_goal", lambda ours, gold: labels.goals(ours, gold, TGREDIAL)),
        ("topic", lambda ours, gold: labels.topics(ours, ours, gold, DURECDIAL)),
        ("topic", lambda ours, gold: labels.topics(ours, ours, gold, TGREDIAL)),
        ("item", ranking.items),
    ],
)
def test_the_unimind_protocols_give_what_the_authors_scorer_printed(shared, made_up, key, tally):
    expected = json.loads((shared / "scoring" / "expected.json").read_text())[key]
    ours = values(tally(*made_up[key]))
    assert {name: ours[name] for name in expected} == pytest.approx(expected, abs=1e-6)


@given(
    st.lists(
        st.tuples(st.sets(st.sampled_from("abcde")), st.sets(st.sampled_from("abc"), min_size=1)), min_size=1
    )
)
def test_standard_goal_scores_are_scikit_learns_over_the_gold_classes(pairs):
    outputs, golds = ([sorted(goals) for goals in side] for side in zip(*pairs, strict=True))
    ours, theirs = map(MultiLabelBinarizer(classes=list("abcde")).fit([]).transform, (outputs, golds))
    in_gold = np.flatnonzero(theirs.any(axis=0))
    macro = precision_recall_fscore_support(theirs, ours, labels=in_gold, average="macro", zero_division=0)
    expected = dict(
        zip(
            ["accuracy", "precision", "recall", "f1"], [accuracy_score(theirs, ours), *macro[:3]], strict=True
        )
    )
    assert values(labels.goals(outputs, golds, STANDARD)) == pytest.approx(expected)


def test_standard_topic_scores_are_scikit_learns_over_the_turns_that_are_not_silent(made_up):
    outputs, golds = made_up["topic"]
    spoken = [pair for pair in zip(outputs, golds, strict=True) if any(pair)]
    ours, theirs = map(MultiLabelBinarizer().fit(outputs + golds).transform, zip(*spoken, strict=True))
    expected = precision_recall_fscore_support(theirs, ours, average="samples", zero_division=0)[:3]
    scores = values(labels.topics(outputs, outputs, golds, STANDARD))
    assert (scores["precision"], scores["recall"], scores["f1"]) == pytest.approx(expected)


def test_ndcg_is_scikit_learns(made_up):
    rankings, golds = made_up["item"]
    relevance, scores = np.zeros((2, len(golds), 120))
    for row, (ranked, gold) in enumerate(zip(rankings, golds, strict=True)):
        relevance[row, gold], scores[row, ranked] = 1, range(50, 0, -1)
    ours = values(ranking.items(rankings, golds))
    assert [ours["ndcg10"], ours["ndcg50"]] == pytest.approx(
        [ndcg_score(relevance, scores, k=k) for k in (10, 50)]
    )


def test_repeating_the_right_item_earns_nothing():
    scores = values(ranking.items([["x", "a", "a", "a"]], [["a", "b"]]))
    assert (scores["recall1"], scores["recall10"], scores["mrr10"]) == (0, 0.5, 0.5)
    assert scores["ndcg10"] == pytest.approx((1 / np.log2(3)) / (1 + 1 / np.log2(3)))


def test_an_invented_topic_costs_and_silence_earns_nothing():
    outputs, golds = [["甲"], ["乙"], [], []], [["甲"], [], ["丙"], []]
    assert values(labels.main_topics(outputs, golds, STANDARD)) == {"topic_acc": pytest.approx(1 / 3)}
    assert values(labels.main_topics(outputs, golds, DURECDIAL)) == {"topic_acc": 0.5}


def test_hits_cover_the_turns_that_have_a_gold_topic():
    scores = values(
        labels.topics([[], [], []], [list("abcde"), list("bcdea"), ["a"]], [["c"], ["a"], []], STANDARD)
    )
    assert (scores["hit1"], scores["hit3"], scores["hit5"]) == (0, 0.5, 1)


def test_under_unimind_a_system_cannot_be_right_both_by_silence_and_by_its_ranking():
    assert values(labels.topics([[], []], [["a"], ["a"]], [["a"], []], DURECDIAL))["hit1"] == 0.5


def test_attributes_compare_as_sets_and_as_the_tokens_of_their_sorted_names():
    scores = values(labels.attributes([["评分", "地址"], ["评论"], []], [["地址", "评分"], ["评分"], []]))
    expected = {
        "attr_f1": 0.5,
        "attr_bleu1": 5 / 6,
        "attr_bleu2": (5 / 6 * 3 / 4) ** 0.5,
        "attr_rouge_l": 0.75,
    }
    assert scores == pytest.approx(expected)


def test_labels_are_equal_whatever_their_case_width_and_spacing():
    assert values(labels.main_topics([["ＴＦboys 组合"]], [["TFBOYS组合"]], STANDARD)) == {"topic_acc": 1}


def test_a_metric_that_covers_no_turn_is_left_out():
    assert values(labels.attributes([[], []], [[], []])) == {}


@pytest.mark.parametrize("protocol", PROTOCOLS.values(), ids=PROTOCOLS)
def test_an_unparsed_output_is_wrong_even_where_the_gold_is_empty(protocol):
    assert values(labels.main_topics([None], [[]], protocol)) == {"topic_acc": 0}
    assert values(labels.topics([None], [[]], [[]], protocol))["f1"] == 0
    assert list(values(labels.attributes([None], [[]])).values()) == [0] * 4
