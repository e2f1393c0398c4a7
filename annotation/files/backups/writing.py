import base64
import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import orjson
from django.apps import apps
from django.core.files.storage import default_storage
from django.db import connection, models
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from annotation.files import integrity, storage
from annotation.files.backups import APP, FORMAT_VERSION, MANIFEST, Outcome
from annotation.models.fields import MessageField, MessagesJSONField
from labeling.disk import whole_file
from labeling.messages import pack

CHUNK_BYTES = 2**20


def write_backup(out: Path) -> Outcome:
    """Back up a live system. Files that are missing or damaged are named, and all the rest is written."""
    with (
        whole_file(out, storage.PRIVATE) as file,
        ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        files = _FileCopier(archive)
        # Nearly all the copying is done here, so that the snapshot is short.
        files.copy(integrity.stored_files())
        files.copy(integrity.checkpoint_files())
        while True:
            with _snapshot():
                needed = [*integrity.awaited_files(), *integrity.stored_files()]
                # A file that is gone may have been taken in or purged since this snapshot began. The next
                # one tells: it holds what became of the file, or else it still names it.
                if files.copy(needed):
                    return _write_rows(archive, needed, files)


class _FileCopier:
    """Copies each file once, and checks it against its hash on the way."""

    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self.damage: dict[str, storage.Damage | None] = {}

    def copy(self, names: Iterable[str]) -> bool:
        """False if a file is missing that was not known to be."""
        as_expected = True
        for name in names:
            is_new = name not in self.damage
            if is_new or self.damage[name] is storage.Damage.MISSING:
                self.damage[name] = self._copy(name)
                as_expected &= not (is_new and self.damage[name] is storage.Damage.MISSING)
        return as_expected

    def is_sound(self, name: str) -> bool:
        return name in self.damage and not self.damage[name]

    def _copy(self, name: str) -> storage.Damage | None:
        digest = hashlib.sha256()
        try:
            with (
                default_storage.open(name) as file,
                self.archive.open(ZipInfo(f"files/{name}"), "w", force_zip64=True) as member,
            ):
                for chunk in file.chunks(CHUNK_BYTES):
                    digest.update(chunk)
                    member.write(chunk)
        except FileNotFoundError:
            return storage.Damage.MISSING
        return None if storage.hash_in(name) in (None, digest.hexdigest()) else storage.Damage.CHANGED


def _write_rows(archive: ZipFile, needed: list[str], files: _FileCopier) -> Outcome:
    tables = {
        model._meta.model_name: _write_table(archive, model)
        for model in apps.get_app_config(APP).get_models(include_auto_created=True)
    }
    faults = [integrity.file_fault(name, damage) for name in needed if (damage := files.damage[name])]
    sound = list(filter(files.is_sound, [*needed, *integrity.checkpoint_files()]))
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
        for row in map(list, model._base_manager.order_by("pk").values_list(*columns).iterator(2000)):
            for place in worded:
                row[place] = pack(row[place])
            member.write(orjson.dumps(row, default=_base64, option=orjson.OPT_APPEND_NEWLINE))
            rows += 1
    return {"columns": columns, "rows": rows}


def _base64(value: bytes) -> str:
    return base64.b64encode(value).decode()
