"""A share with its interval."""

from math import sqrt
from statistics import NormalDist

from mgcrs_data.metrics import Score
from mgcrs_data.metrics.bootstrap import ALPHA


def wilson(hits: int, trials: int) -> Score:
    """Wilson's interval. A bootstrap would give none at all to a sample without a single error."""
    share, z = hits / trials, NormalDist().inv_cdf(1 - ALPHA / 2)
    centre, reach = hits + z**2 / 2, z * sqrt(trials * share * (1 - share) + z**2 / 4)
    low, high = ((centre + sign * reach) / (trials + z**2) for sign in (-1, 1))
    return Score(share, max(0.0, min(low, share)), min(1.0, max(high, share)))
