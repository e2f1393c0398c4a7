from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.exchange.services import exports, releases
from annotation.management import base
from annotation.management.progress import progress_bar
from labeling.formats import FORMATS
from labeling.wording import counted


class Command(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("out", type=Path, help="a new or empty folder, or a new .zip")
        parser.add_argument("--format", required=True, choices=FORMATS)
        parser.add_argument("--release", metavar="NAME", help="export this release in place of the gold set")
        parser.add_argument("--no-images", action="store_true", help="write only the labels")

    def handle(
        self, *, slug: str, out: Path, format: str, release: str | None, no_images: bool, **options: Any
    ) -> None:
        project = self.project_named(slug)
        frozen = releases.release_named(project, release) if release else None
        with progress_bar() as progress:
            images = exports.export(project, out, format, frozen, not no_images, progress)
        row = {"path": str(out), "format": format, "release": release, "images": images}
        self.emit(row, f"Wrote {'the labels of ' * no_images}{counted(images, 'image')} to {out}.")
