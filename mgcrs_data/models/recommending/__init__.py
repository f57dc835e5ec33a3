"""Ranking the catalogue: by what training recommended, and by the names and facts of the items."""
