"""Models that need no torch."""
