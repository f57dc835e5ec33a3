"""The systems of the UniMIND and PLATO-prompt papers, and their neural baselines."""
