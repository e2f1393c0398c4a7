from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.files.backups.restoring import restore_backup
from annotation.management import base
from annotation.management.commands.verify import fail_on
from labeling.wording import counted


class Command(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> None:
        outcome = restore_backup(file)
        rows, files = counted(outcome.rows, "row"), counted(outcome.files, "file")
        self.emit({"rows": outcome.rows, "files": outcome.files}, f"Restored {rows} and {files}.")
        fail_on(self, outcome.faults, "Everything else was restored.")
