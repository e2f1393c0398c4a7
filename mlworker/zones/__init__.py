"""Finds where in a frame the stacks of plates end."""
