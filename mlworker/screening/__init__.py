"""Screening: which images are spoiled, and which are copies of each other."""
