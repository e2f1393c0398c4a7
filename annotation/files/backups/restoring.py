import zlib
from collections.abc import Iterator, Sequence
from io import BufferedReader
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import orjson
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connection, connections, models, transaction
from django.db.migrations.executor import MigrationExecutor

from annotation.bulk import BATCH_SIZE
from annotation.files import integrity, references, storage
from annotation.files.backups import APP, FORMAT_VERSION, MANIFEST, SHARED_FOLDER, Outcome
from annotation.models import Project, User
from labeling.errors import InputError

SAME_IN_JSON = (
    models.IntegerField | models.FloatField | models.BooleanField | models.CharField | models.ForeignKey
)


def restore_backup(path: Path) -> Outcome:
    """Load a backup into an empty installation. If that fails, it is still empty and can be tried again."""
    if User.objects.exists() or Project.with_trashed.exists():
        raise InputError("in_use", "This installation is in use. Restore into an empty home or database.")
    try:
        with ZipFile(path) as archive:
            if MANIFEST not in archive.namelist():
                raise BadZipFile("it has no manifest")
            return _restore(archive, orjson.loads(archive.read(MANIFEST)))
    except (BadZipFile, zlib.error, EOFError, orjson.JSONDecodeError) as error:
        raise InputError(
            "not_a_backup", "{path} is damaged, or is not a backup: {cause}.", path=path, cause=error
        ) from None


def _restore(archive: ZipFile, manifest: dict[str, Any]) -> Outcome:
    if "migration" not in manifest:
        raise BadZipFile("its manifest is another program's")
    executor, then = MigrationExecutor(connection), (APP, manifest["migration"])
    if manifest["format"] > FORMAT_VERSION or then not in executor.loader.graph.nodes:
        raise InputError("newer_backup", "A newer version of Platemark made this backup. Upgrade first.")
    files = _restore_files(archive, manifest)

    # The rows go into the schema that they came from, and the migrations since then bring them up to date.
    executor.migrate([then])
    past = executor.loader.project_state(then).apps
    tables = {past.get_model(APP, name): table for name, table in manifest["tables"].items()}
    with transaction.atomic(), connection.cursor() as cursor:
        for model, table in tables.items():
            fields = [model._meta.get_field(column) for column in table["columns"]]
            rows = _rows(archive, model, fields)
            while batch := list(islice(rows, BATCH_SIZE)):
                _insert(cursor, model, fields, batch)
        for statement in connection.ops.sequence_reset_sql(no_style(), list(tables)):
            cursor.execute(statement)
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())
    faults = integrity.file_faults([*references.stored_files(), *references.awaited_files()])
    return Outcome(sum(table["rows"] for table in tables.values()), files, list(faults))


def _restore_files(archive: ZipFile, manifest: dict[str, Any]) -> int:
    shared = Path(str(archive.filename)).resolve().parent / SHARED_FOLDER
    inside = {name.removeprefix("files/") for name in archive.namelist() if name.startswith("files/")}
    # The list leaves out a file that was purged while the backup ran. Backups of version 0.1 have none.
    names = set(manifest.get("files", inside))
    if names - inside and not shared.is_dir():
        raise InputError(
            "backup_apart", "This backup needs its images, in the folder {folder}.", folder=shared
        )
    for name in sorted(names & inside):
        with archive.open(f"files/{name}") as member:
            storage.put(name, member)
    beside = [name for name in sorted(names - inside) if (shared / name).is_file()]
    for name in beside:
        storage.put(name, shared / name)
    return len(names & inside) + len(beside)


def _insert(cursor: Any, model: type[models.Model], fields: Sequence[Any], rows: list[list[Any]]) -> None:
    """Exactly as they were. `bulk_create` would put new times into fields that set their own."""
    quote = connection.ops.quote_name
    columns = ", ".join(quote(field.column) for field in fields)
    places = ", ".join([f"({', '.join(['%s'] * len(fields))})"] * len(rows))
    values = [value for row in rows for value in row]
    cursor.execute(f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES {places}", values)


def _rows(archive: ZipFile, model: type[models.Model], fields: Sequence[Any]) -> Iterator[list[Any]]:
    """As the database takes them."""
    database = connections[DEFAULT_DB_ALIAS]
    encoded = [(place, field) for place, field in enumerate(fields) if not isinstance(field, SAME_IN_JSON)]
    with archive.open(f"tables/{model._meta.model_name}.jsonl") as member:
        for row in map(orjson.loads, BufferedReader(member)):  # type: ignore[type-var]
            for place, field in encoded:
                row[place] = field.get_db_prep_save(field.to_python(row[place]), database)
            yield row
