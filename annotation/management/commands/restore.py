from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.backups.restoring import restore_backup
from annotation.management import base
from labeling.wording import counted


class Command(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> None:
        counts = restore_backup(file)
        self.emit(
            counts, f"Restored {counted(counts['rows'], 'row')} and {counted(counts['files'], 'file')}."
        )
