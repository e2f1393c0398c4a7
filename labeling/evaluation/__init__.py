"""Judging models on gold that they never trained on."""
