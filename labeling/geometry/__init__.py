"""Stacks, zones and masks, worked out from points."""
