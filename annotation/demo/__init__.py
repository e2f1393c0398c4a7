"""Simulated projects for `platemark demo`, filled through the same services as real ones."""
