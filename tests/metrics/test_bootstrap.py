import numpy as np
import pytest
from scipy import stats

from mgcrs_data.metrics import bootstrap, difference, estimate, mean_over_seeds
from mgcrs_data.metrics.tally import mean, perplexity

SCORES = np.random.default_rng(0).random(400)


def of(scores, dialogues=None):
    return estimate({"m": mean(scores)}, np.arange(len(scores)) if dialogues is None else dialogues)["m"]


def width(one):
    return one.score().high - one.score().low


def test_the_interval_is_scipys():
    theirs = stats.bootstrap([SCORES], np.mean, method="percentile", random_state=0).confidence_interval
    ours = of(SCORES).score()
    assert (ours.low, ours.high) == pytest.approx(tuple(theirs), abs=0.004)


def test_repeating_the_turns_of_a_dialogue_does_not_narrow_the_interval():
    repeated = np.repeat(SCORES, 9)
    assert width(of(repeated, np.repeat(np.arange(400), 9))) == pytest.approx(width(of(SCORES)))
    assert width(of(repeated)) < 0.4 * width(of(SCORES))


def test_the_resamples_stay_the_same_so_that_stored_intervals_can_be_recomputed():
    assert next(bootstrap._resamples(5))[:2].tolist() == [[0, 2, 1, 1, 1], [3, 0, 0, 1, 1]]


def test_the_resamples_do_not_depend_on_how_many_are_drawn_at_once(monkeypatch):
    usual = of(SCORES[:399]).resampled
    monkeypatch.setattr(bootstrap, "_DRAWS_AT_ONCE", 1)
    assert of(SCORES[:399]).resampled.tolist() == usual.tolist()


def test_one_dialogue_gives_no_interval_and_no_test():
    alone = of(SCORES, np.zeros(400, int))
    assert (alone.score().low, difference(alone, alone).p) == (None, None)


def test_pairing_finds_a_small_steady_gain_that_the_intervals_hide():
    first, second = of(SCORES), of(SCORES + 0.005)
    gap = difference(first, second)
    assert second.score().low < first.score().high
    assert (gap.low, gap.difference, gap.high) == pytest.approx([0.005] * 3)
    assert 0 < gap.p < 0.01


def test_a_system_does_not_differ_from_itself():
    gap = difference(of(SCORES), of(SCORES))
    assert (gap.difference, gap.p, gap.significant) == (0, 1, False)


def test_the_p_value_is_near_that_of_a_paired_t_test():
    for seed in range(5):
        other = SCORES + np.random.default_rng(seed).normal(0.004, 0.1, 400)
        theirs = stats.ttest_rel(SCORES, other).pvalue
        assert difference(of(SCORES), of(other)).p == pytest.approx(theirs, abs=0.07)


def test_seeds_that_disagree_widen_the_interval_of_their_mean():
    steady, unsteady = (mean_over_seeds([of(SCORES - gap), of(SCORES + gap)]) for gap in (0, 0.1))
    assert unsteady.value == pytest.approx(steady.value)
    assert width(steady) == pytest.approx(width(of(SCORES)))
    assert width(unsteady) > 0.2


def test_perplexity_weighs_tokens_and_not_replies():
    assert estimate({"ppl": perplexity([1, 11], [1, 5])}, np.arange(2))["ppl"].value == pytest.approx(np.e**2)
