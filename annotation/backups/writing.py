import base64
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import orjson
from django.apps import apps
from django.core.files.storage import default_storage
from django.db import connection, models
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from annotation import storage
from annotation.backups import APP, FORMAT_VERSION, MANIFEST
from labeling.disk import whole_file

# Can be made again, and may be as large as all the rest.
LEFT_OUT = "exports/"


def write_backup(out: Path) -> dict[str, int]:
    """Back up a live system."""
    with (
        whole_file(out, storage.PRIVATE) as file,
        ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        return _write(archive)


def _write(archive: ZipFile) -> dict[str, int]:
    with _snapshot():
        tables = {
            model._meta.model_name: _write_table(archive, model)
            for model in apps.get_app_config(APP).get_models(include_auto_created=True)
        }
    # A file is stored before the row that names it, so a list made after the snapshot is complete.
    files = _write_files(archive, (name for name in storage.stored_names() if not name.startswith(LEFT_OUT)))
    [(_, migration)] = MigrationLoader(None).graph.leaf_nodes(APP)
    manifest = {
        "format": FORMAT_VERSION,
        "created_at": timezone.now(),
        "migration": migration,
        "tables": tables,
    }
    archive.writestr(MANIFEST, orjson.dumps(manifest, option=orjson.OPT_INDENT_2))
    return {"rows": sum(table["rows"] for table in tables.values()), "files": files}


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
    columns, rows = [field.attname for field in model._meta.concrete_fields], 0
    with archive.open(f"tables/{model._meta.model_name}.jsonl", "w", force_zip64=True) as member:
        for row in model._base_manager.order_by("pk").values_list(*columns).iterator(2000):
            member.write(orjson.dumps(row, default=_base64, option=orjson.OPT_APPEND_NEWLINE))
            rows += 1
    return {"columns": columns, "rows": rows}


def _write_files(archive: ZipFile, names: Iterable[str]) -> int:
    written = 0
    for name in names:
        # Uploads and checkpoints go when their job ends.
        with suppress(FileNotFoundError), default_storage.open(name) as file:
            with archive.open(ZipInfo(f"files/{name}"), "w", force_zip64=True) as member:
                shutil.copyfileobj(file, member)
            written += 1
    return written


def _base64(value: bytes) -> str:
    return base64.b64encode(value).decode()
