"""Inspecting cells with a project's model."""
