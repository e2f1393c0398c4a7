"""Deleting images, models and projects: the trash, restoring from it, purging it, and archiving."""
