"""A project's models, their training and their pre-labels."""
