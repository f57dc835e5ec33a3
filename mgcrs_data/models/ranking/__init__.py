"""Ranking a turn's candidate topics, attributes and items."""
