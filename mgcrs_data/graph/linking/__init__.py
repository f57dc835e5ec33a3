"""A corpus against a graph: entity linking, and checks of its labels."""
