"""Agreement coefficients, label models and intervals. They know ballots, and nothing of forms or servers."""
