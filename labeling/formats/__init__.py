"""Labels in and out of other tools' formats. Coordinates are converted here and nowhere else."""

from labeling.formats.reading import read, read_entries
from labeling.formats.registry import FORMATS
from labeling.formats.writing import write

__all__ = ["FORMATS", "read", "read_entries", "write"]
