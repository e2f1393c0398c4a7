"""Trains the model that ships in the package, on simulated radiographs alone."""
