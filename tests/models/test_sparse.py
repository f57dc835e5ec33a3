import numpy as np
from scipy.sparse import csr_matrix

from mgcrs_data.models.sparse import Logistic


def test_a_rare_class_is_fitted_to_the_end():
    """At the optimum, the gradient of the summed loss cancels that of the penalty."""
    rng = np.random.default_rng(0)
    features = rng.random((20_000, 8)) * [5, 5, 0.1, 0.1, 0.1, 1, 1, 1]
    truth = rng.random(20_000) < 0.06 * features[:, 2]
    model = Logistic.fit(csr_matrix(features), [np.flatnonzero(truth)], 3.0)
    errors = model.probabilities(csr_matrix(features))[:, 0] - truth
    assert np.abs(features.T @ errors + model.weights[:, 0] / 3.0).max() < 0.1
