"""Platemark from Python. docs/python.md has examples."""

from labeling.errors import InputError
from platemark.client import ApiError, Client, Job, JobError, Project, Release, Uploaded
from platemark.datasets import Dataset
from platemark.inspecting import inspect
from platemark.results import Box, Result, Stack

__all__ = [
    "ApiError",
    "Box",
    "Client",
    "Dataset",
    "InputError",
    "Job",
    "JobError",
    "Project",
    "Release",
    "Result",
    "Stack",
    "Uploaded",
    "inspect",
]
