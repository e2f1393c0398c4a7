"""The rules of labeling, in NumPy and SciPy: no Django, torch, clock or settings."""
