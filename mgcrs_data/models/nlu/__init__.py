"""An utterance's act: classifiers, the act predictor that the policy shares, and state tracking."""
