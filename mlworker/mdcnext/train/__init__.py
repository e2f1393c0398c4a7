"""Training on a project's gold, its unlabeled frames and simulated defects."""
