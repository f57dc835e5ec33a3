"""Giving out work: planning rounds, assigning items, and handing open ones over."""
