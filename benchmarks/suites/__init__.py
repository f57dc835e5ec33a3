"""Experiments; installed as `mgcrs_data._suites`."""
