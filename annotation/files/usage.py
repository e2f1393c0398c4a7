"""What takes the room."""

import shutil
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import TypedDict

from django.conf import settings
from django.db import connection

from annotation.files import cache, storage
from annotation.models import Project, Sample, TrainedModel


class ProjectUsage(TypedDict):
    """In bytes. A file that two projects share counts for both."""

    slug: str
    name: str
    is_deleted: bool
    images: int
    models: int
    # What purging would free, unless another project has the same files.
    trash: int


class SiteUsage(TypedDict):
    """In bytes. The cache and the disk are those of the machine that answered."""

    images: int
    models: int
    exports: int
    other: int
    database: int
    cache: int
    disk_free: int
    disk_total: int
    projects: list[ProjectUsage]


def site_usage() -> SiteUsage:
    sizes = {file.name: file.size for file in storage.stored_files()}
    by_folder: dict[str, int] = defaultdict(int)
    for name, size in sizes.items():
        by_folder[name.partition("/")[0]] += size
    disk = shutil.disk_usage(settings.HOME)
    return SiteUsage(
        images=by_folder.pop("images", 0),
        models=by_folder.pop("models", 0),
        exports=by_folder.pop("exports", 0),
        other=sum(by_folder.values()),
        database=_database_bytes(),
        cache=sum(status.st_size for _, status in cache.files_under(cache.folder())),
        disk_free=disk.free,
        disk_total=disk.total,
        projects=[_project_usage(project, sizes) for project in Project.with_trashed.order_by("slug")],
    )


def _project_usage(project: Project, sizes: dict[str, int]) -> ProjectUsage:
    def total(names: Iterable[str]) -> int:
        return sum(sizes.get(name, 0) for name in names)

    images, models, trash = set[str](), set[str](), set[str]()
    for file, state in Sample.with_trashed.filter(project=project).values_list("file", "state"):
        (trash if project.deleted_at or state == Sample.State.TRASHED else images).add(file)
    for file, deleted_at in TrainedModel.objects.filter(project=project).values_list("file", "deleted_at"):
        (trash if project.deleted_at or deleted_at else models).add(file)
    return ProjectUsage(
        slug=project.slug,
        name=project.name,
        is_deleted=bool(project.deleted_at),
        images=total(images),
        models=total(models),
        trash=total(trash - images - models),
    )


def _database_bytes() -> int:
    if connection.vendor == "sqlite":
        database = Path(connection.settings_dict["NAME"])
        return sum(path.stat().st_size for path in database.parent.glob(f"{database.name}*"))
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_database_size(current_database())")
        return int(cursor.fetchone()[0])
