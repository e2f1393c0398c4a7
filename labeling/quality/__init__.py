"""Statistics of people's work and of the gold set."""
