from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils import timezone

from annotation.files.backups import SHARED_FOLDER
from annotation.files.backups.writing import write_backup, write_into_folder
from annotation.management import base
from annotation.management.commands.verify import fail_on
from labeling.formats.output import check_target
from labeling.wording import counted


class Command(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "out", type=Path, help="a new file; or a folder, whose backups share their images"
        )

    def handle(self, *, out: Path, **options: Any) -> None:
        if is_folder := out.is_dir():
            out /= f"platemark-{timezone.localtime():%Y%m%d-%H%M%S}.zip"
        check_target(out)
        outcome = write_into_folder(out) if is_folder else write_backup(out)
        rows, files = counted(outcome.rows, "row"), counted(outcome.files, "file")
        row = {"file": str(out), "rows": outcome.rows, "files": outcome.files}
        self.emit(row, f"Wrote {rows} and {files} to {out}.")
        if is_folder:
            self.say(f"Its images are in {out.with_name(SHARED_FOLDER)}. Keep and copy the two together.")
        fail_on(self, outcome.faults, "The backup holds everything else.")
