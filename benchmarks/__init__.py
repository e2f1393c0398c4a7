"""Measurements too slow for the tests. Run one with `python -m benchmarks.NAME`."""
