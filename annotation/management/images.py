"""What the commands that are given images have in common."""

from argparse import ArgumentParser
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from annotation.management import base
from labeling.imaging.sources import Entry, images_at


class Command(base.Command):
    def add_paths(self, parser: ArgumentParser, nargs: str = "+") -> None:
        parser.add_argument("paths", nargs=nargs, type=Path, metavar="PATH", help="a file, a folder or a zip")

    def images(self, paths: Sequence[Path]) -> AbstractContextManager[list[Entry]]:
        return images_at(paths, self.say)
