from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils.module_loading import import_string

from annotation.management import screening
from labeling.kinds import KIND_NAMES


class Command(screening.Command):
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a file, a folder or a zip")
        parser.add_argument(
            "--kind", choices=KIND_NAMES, default=KIND_NAMES[0], help="`defects` for photographs of casings"
        )

    def handle(self, *, paths: list[Path], kind: str, **options: Any) -> None:
        with self.images(paths) as images, self.progress("screen") as progress:
            reports, warning = import_string("mlworker.screening.files.screen_files")(images, kind, progress)
        self.report(reports, warning)
