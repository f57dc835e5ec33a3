"""Our statistics against those of libraries."""

import random

import krippendorff
import numpy as np
import pandas as pd
import pytest
from crowdkit.aggregation import DawidSkene
from hypothesis import assume, given
from hypothesis import strategies as st
from nltk.metrics import AnnotationTask
from scipy.stats import binomtest
from sklearn.metrics import cohen_kappa_score

from mgcrs_data.annotate.statistics import dawid_skene
from mgcrs_data.annotate.statistics.coefficients import alpha, kappa
from mgcrs_data.annotate.statistics.proportion import wilson

scores = st.integers(0, 2)
sets = st.frozensets(st.sampled_from("xyz"))


@given(
    st.lists(st.tuples(scores, scores), min_size=2),
    st.sampled_from([("nominal", None), ("ordinal", "linear")]),
)
def test_kappa_is_scikit_learns(pairs, kind):
    assume(len({value for pair in pairs for value in pair}) > 1)
    theirs = cohen_kappa_score(*zip(*pairs, strict=True), labels=[0, 1, 2], weights=kind[1])
    assert kappa(pairs, kind[0]) == pytest.approx(theirs)


@given(
    st.lists(st.lists(scores, min_size=1, max_size=4), min_size=2), st.sampled_from(["nominal", "ordinal"])
)
def test_alpha_is_the_krippendorff_packages(units, scale):
    assume(len({value for unit in units if len(unit) > 1 for value in unit}) > 1)
    table = np.array([unit + [np.nan] * (4 - len(unit)) for unit in units]).T
    assert alpha(units, scale) == pytest.approx(krippendorff.alpha(table, level_of_measurement=scale))


@given(st.lists(st.tuples(sets, sets), min_size=2))
def test_the_coefficients_of_sets_are_nltks(pairs):
    assume(len({value for pair in pairs for value in pair}) > 1)
    data = [(coder, item, value) for item, pair in enumerate(pairs) for coder, value in enumerate(pair)]
    theirs = AnnotationTask(data, lambda a, b: 1 - len(a & b) / len(a | b) if a | b else 0)
    assert alpha(pairs, "set") == pytest.approx(theirs.alpha())
    assert kappa(pairs, "set") == pytest.approx(theirs.weighted_kappa())


def test_agreement_is_undefined_where_nothing_varies():
    assert kappa([(1, 1), (1, 1)], "ordinal") is None
    assert alpha([[frozenset(), frozenset()]], "set") is None


@given(st.integers(1, 500), st.floats(0, 1))
def test_the_interval_of_a_share_is_scipys(trials, share):
    hits = round(trials * share)
    ours, theirs = wilson(hits, trials), binomtest(hits, trials).proportion_ci(method="wilson")
    assert (ours.low, ours.high) == pytest.approx(theirs)


def crowd(labels, skills, items=400):
    chance = random.Random(0)
    return [
        {
            name: truth if chance.random() < skills[name] else chance.choice(labels)
            for name in chance.sample(sorted(skills), 3)
        }
        for truth in chance.choices(labels, k=items)
    ]


@pytest.mark.filterwarnings("ignore:The inplace keyword", "ignore:The copy keyword")
def test_dawid_skene_is_crowd_kits():
    ballots = crowd("xyz", {"a": 0.9, "b": 0.8, "c": 0.6, "d": 0.3})
    rows = [(task, name, label) for task, ballot in enumerate(ballots) for name, label in ballot.items()]
    theirs = DawidSkene(n_iter=100, tol=-1).fit_predict_proba(
        pd.DataFrame(rows, columns=["task", "worker", "label"])
    )
    ours = pd.DataFrame(dawid_skene.posteriors(ballots, prior=0))
    assert ours[list("xyz")].to_numpy() == pytest.approx(
        theirs.sort_index()[list("xyz")].to_numpy(), abs=1e-3
    )


def test_votes_on_open_fields_weigh_as_their_authors_are_reliable():
    weights = dawid_skene.weights(crowd(range(100), {"a": 0.95, "b": 0.8, "c": 0.5, "d": 0.1}))
    assert sorted(weights, key=weights.get) == ["d", "c", "b", "a"]
