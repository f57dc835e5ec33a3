"""KB-QA pairs: which triples are asked for, and in which words."""
