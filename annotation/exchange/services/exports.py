"""Writing the gold set, or a release, in another tool's format."""

from collections.abc import Callable, Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage
from django.utils import timezone

from annotation.audit import services as audit
from annotation.exchange.queries.exports import exported_classes, gold_picks, items_of, release_picks
from annotation.exchange.services.releases import standing
from annotation.files import storage
from annotation.jobs.execution import run_job
from annotation.jobs.handlers import LARGE, LARGE_IMAGES
from annotation.jobs.run import Run
from annotation.jobs.table import enqueue
from annotation.models import Action, Job, Project, Release, Sample, User
from labeling import formats
from labeling.errors import InputError
from labeling.formats.dataset import Dataset, Item
from labeling.formats.registry import format_named
from labeling.messages import Message

KEPT_FOR = timedelta(days=1)
# The labels of up to this many images are written during the request, without waiting for a worker.
AT_ONCE_IMAGES = 5000
NO_GOLD = Message("no_gold", "There is no gold to export yet.")


def export(
    project: Project,
    target: Path,
    format: str,
    release: Release | None = None,
    with_images: bool = True,
    progress: Callable[[int, int], None] = lambda done, total: None,
    user: User | None = None,
) -> int:
    """Write a folder or a zip, and count its images."""
    picks = release_picks(release) if release else gold_picks(project)
    if not picks:
        raise InputError(NO_GOLD)
    # Read after the labels, so that none of them has a class that is missing here.
    project.refresh_from_db(fields=["classes"])

    def items() -> Iterator[Item]:
        for done, item in enumerate(items_of(picks, with_images)):
            progress(done, len(picks))
            yield item

    classes = dict(release.classes) if release else exported_classes(project)
    dataset = Dataset(
        project.kind.geometry, classes, items(), crops=True, has_tags=any(pick.tags for pick in picks)
    )
    if release:
        facts = {name: release.facts[name] for name in ("date", "images", "fingerprint")}
        manifest = {"project": project.slug, "release": release.name, "format": format, **facts}
        formats.write(format, dataset, target, release.card, manifest)
    else:
        formats.write(format, dataset, target)
    facts = {"format": format, "images": len(picks), "with_images": with_images}
    audit.record(Action.EXPORTED, user, project, release.name if release else "", after=facts)
    return len(picks)


def start_export(
    project: Project, format: str, release: Release | None, with_images: bool, user: User
) -> Job:
    format_named(format, project.kind.geometry)
    images = release.facts["images"] if release else project.samples.filter(state=Sample.State.GOLD).count()
    if not images:
        raise InputError(NO_GOLD)
    params = {"format": format, "release": release and release.pk, "with_images": with_images}
    job = enqueue("export", project, params | {LARGE: images > LARGE_IMAGES}, user=user)
    if not with_images and images <= AT_ONCE_IMAGES:
        run_job(job.pk)
        job.refresh_from_db()
    return job


def stored_name(job: Job) -> str:
    """Each attempt has its own, so one that was given up for dead cannot replace what is being served."""
    return f"exports/{job.pk}-{job.attempt}.zip"


def write_archive(run: Run) -> dict[str, Any]:
    project, format, with_images = run.project, run.params["format"], run.params["with_images"]
    release = standing(project.releases.get(pk=run.params["release"])) if run.params["release"] else None
    with storage.scratch_folder() as folder:
        archive = folder / "export.zip"
        images = export(project, archive, format, release, with_images, run.progress, run.job.user)
        storage.put(stored_name(run.job), archive)
        size = archive.stat().st_size
    stem = f"{project.slug}-{release.name if release else 'gold'}-{format}"
    expires = (timezone.now() + KEPT_FOR).isoformat()
    return {
        "name": f"{stem}.zip" if with_images else f"{stem}-labels.zip",
        "images": images,
        "bytes": size,
        "url": f"/api/exports/{run.job.pk}/",
        "expires": expires,
    }


def remove_old_archives() -> None:
    """By the files' own age, which also clears what cancelled jobs and deleted projects left."""
    _, names = storage.listing("exports")
    for name in names:
        if default_storage.get_modified_time(f"exports/{name}") < timezone.now() - KEPT_FOR:
            default_storage.delete(f"exports/{name}")
