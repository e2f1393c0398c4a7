"""One zip with every table and stored file, readable by either database and by every later version.

manifest.json       the format's version, the migration that the tables follow, their columns, and the files
tables/MODEL.jsonl  a JSON array for each row
files/NAME          storage

The backups in one folder keep their images and models beside them instead, once, in platemark-files/.
"""

from dataclasses import dataclass

from annotation.files.integrity import Fault

FORMAT_VERSION = 2
APP = "annotation"
MANIFEST = "manifest.json"
SHARED_FOLDER = "platemark-files"


@dataclass(frozen=True)
class Outcome:
    """What a backup or a restore carried, and the files that it could not."""

    rows: int
    files: int
    faults: list[Fault]
