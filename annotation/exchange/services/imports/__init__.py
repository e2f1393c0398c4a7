"""Importing labels: `plan` works out what would happen, `apply` makes it so, and `uploads` is the job."""

from annotation.exchange.services.imports.apply import import_labels, import_paths, screen_new_images
from annotation.exchange.services.imports.report import Options, Report

__all__ = ["Options", "Report", "import_labels", "import_paths", "screen_new_images"]
