"""What the commands that are given images have in common."""

from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from annotation.management import base
from labeling.errors import InputError
from labeling.imaging.sources import Entry, images_among, walk
from labeling.wording import counted


class Command(base.Command):
    def add_paths(self, parser: ArgumentParser, nargs: str = "+") -> None:
        parser.add_argument("paths", nargs=nargs, type=Path, metavar="PATH", help="a file, a folder or a zip")

    @contextmanager
    def images(self, paths: Sequence[Path]) -> Iterator[list[Entry]]:
        with walk(paths) as entries:
            images = images_among(entries, named={path.name for path in paths})
            if not images:
                raise InputError("No images were found there.")
            if others := sorted({entry.name for entry in entries} - {entry.name for entry in images}):
                self.say(f"Passed over {counted(len(others), 'other file')}, such as {others[0]}.")
            yield images
