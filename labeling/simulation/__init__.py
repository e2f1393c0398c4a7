"""Synthetic images with exact labels, and scripted annotators."""
