"""A project's exports, uploads and checkpoints, which may hold copies of what is being purged."""

from django.core.files.storage import default_storage

from annotation.exchange.services.exports import stored_name
from annotation.jobs import table
from annotation.models import Job, LabelUpload, Project


def remove_exports(project: Project) -> None:
    """All of them: they are kept for only a day, and can be made again."""
    exports = project.jobs.filter(kind="export")
    for job in exports.filter(status__in=Job.ACTIVE):
        table.cancel(job)
    for job in exports.all():
        default_storage.delete(stored_name(job))
    # The Export page offers whatever these jobs made.
    exports.filter(status=Job.Status.DONE).delete()


def remove_idle_uploads(project: Project) -> None:
    """Files are kept after an import, so that it can be run again with other options."""
    imports = project.jobs.filter(kind="import")
    for upload in project.label_uploads.all():
        own = imports.filter(params__upload=upload.pk)
        if own.exists() and not own.filter(status__in=Job.ACTIVE).exists():
            _remove_upload(upload)


def remove_all(project: Project) -> None:
    remove_exports(project)
    for upload in project.label_uploads.all():
        _remove_upload(upload)
    bundles = project.jobs.filter(kind="ingest", params__has_key="bundle").values_list(
        "params__bundle", flat=True
    )
    checkpoints = project.trained_models.values_list("working_files", flat=True)
    for name in [*bundles, *(name for names in checkpoints for name in names)]:
        default_storage.delete(name)


def _remove_upload(upload: LabelUpload) -> None:
    """The row first, or a backup would take its files for lost."""
    upload.delete()
    for file in upload.files:
        default_storage.delete(file["file"])
