"""Suites, published figures, measured results and speed scripts; installed as `mgcrs_data._benchmarks`."""
