import base64
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import orjson
from django.apps import apps
from django.db import connection, models
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from annotation.bulk import paged
from annotation.files import integrity, references, storage
from annotation.files.backups import APP, FORMAT_VERSION, MANIFEST, Outcome
from annotation.files.backups.copying import Copier
from annotation.files.backups.shared_folder import SharedFolder
from annotation.models.fields import MessageField, MessagesJSONField
from labeling.disk import whole_file
from labeling.messages import pack


def write_into_folder(out: Path) -> Outcome:
    """A backup that shares its images and models with the others beside it."""
    with SharedFolder.locked(out.parent) as shared:
        outcome = write_backup(out, shared)
        shared.remove_unneeded()
    return outcome


def write_backup(out: Path, shared: SharedFolder | None = None) -> Outcome:
    """Back up a live system. Files that are missing or damaged are named, and all the rest is written."""
    with (
        whole_file(out, storage.PRIVATE) as file,
        ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        files = Copier(archive, shared)
        # Nearly all the copying is done here, so that the snapshot is short.
        files.copy(references.stored_files())
        files.copy(references.checkpoint_files())
        while True:
            with _snapshot():
                needed = [*references.awaited_files(), *references.stored_files()]
                # A file that is gone may have been taken in or purged since this snapshot began. The next
                # one tells: it holds what became of the file, or else it still names it.
                if files.copy(needed):
                    outcome = _write_rows(archive, needed, files)
                    break
        if shared:
            shared.stamp(files.held)
    return outcome


def _write_rows(archive: ZipFile, needed: list[str], files: Copier) -> Outcome:
    tables = {
        model._meta.model_name: _write_table(archive, model)
        for model in apps.get_app_config(APP).get_models(include_auto_created=True)
    }
    faults = [integrity.file_fault(name, damage) for name in needed if (damage := files.damage[name])]
    sound = [name for name in (*needed, *references.checkpoint_files()) if name in files.held]
    [(_, migration)] = MigrationLoader(None).graph.leaf_nodes(APP)
    manifest = {
        "format": FORMAT_VERSION,
        "created_at": timezone.now(),
        "migration": migration,
        "tables": tables,
        "files": sound,
    }
    archive.writestr(MANIFEST, orjson.dumps(manifest, option=orjson.OPT_INDENT_2))
    return Outcome(sum(table["rows"] for table in tables.values()), len(sound), faults)


@contextmanager
def _snapshot() -> Iterator[None]:
    """One consistent view that blocks no writer. Django's own transactions take SQLite's write lock."""
    isolation = " ISOLATION LEVEL REPEATABLE READ" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN{isolation}")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _write_table(archive: ZipFile, model: type[models.Model]) -> dict[str, Any]:
    fields, rows = model._meta.concrete_fields, 0
    columns = [field.attname for field in fields]
    # As they are stored, or messages would keep only their English.
    worded = [
        place for place, field in enumerate(fields) if isinstance(field, MessageField | MessagesJSONField)
    ]
    with archive.open(f"tables/{model._meta.model_name}.jsonl", "w", force_zip64=True) as member:
        for row in map(list, paged(model._base_manager.all(), *columns)):
            for place in worded:
                row[place] = pack(row[place])
            member.write(orjson.dumps(row, default=_base64, option=orjson.OPT_APPEND_NEWLINE))
            rows += 1
    return {"columns": columns, "rows": rows}


def _base64(value: bytes) -> str:
    return base64.b64encode(value).decode()
