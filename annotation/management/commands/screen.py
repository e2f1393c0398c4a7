from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils.module_loading import import_string

from annotation.management import screening
from annotation.management.progress import progress_bar
from labeling.kinds import KIND_NAMES


class Command(screening.Command):
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.add_paths(parser)
        parser.add_argument(
            "--kind", choices=KIND_NAMES, default=KIND_NAMES[0], help="`defects` for photographs of casings"
        )

    def handle(self, *, paths: list[Path], kind: str, **options: Any) -> None:
        with self.images(paths) as images, progress_bar() as progress:
            reports, warning = import_string("mlworker.screening.files.screen_files")(images, kind, progress)
        self.report(reports, warning)
        if 2 * sum(report.verdict == "blank" for report in reports) > len(reports):
            self.say(f"These were judged as `--kind {kind}`. Photographs of casings need `--kind defects`.")
