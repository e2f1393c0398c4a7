"""Purges against uploads and backups. Each test stops one side at its worst moment, and runs the other."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from io import BytesIO
from threading import Event
from types import SimpleNamespace

import pytest
from django.core.files.storage import default_storage
from django.db import connection
from django.utils import timezone

from annotation.files import cache, pruning, references, sharing, storage
from annotation.files.backups.writing import write_backup
from annotation.intake.services import ingest as intake
from annotation.intake.services import uploads
from annotation.models import FileClaim
from annotation.projects.services.projects import create_project
from annotation.trash.services import images, purging
from tests.support.images.small_files import entries, frame, ingest, zipped

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def doomed(cast):
    """An image in the trash, and what purges it."""
    [sample] = ingest(cast.project, {"cell.png": frame(31)})[0].samples
    deletion = images.delete_images(cast.project, [sample.pk], None)
    purging.begin_purge(deletion, None)
    return SimpleNamespace(file=sample.file, purge=lambda: purging.purge(deletion))


@pytest.fixture
def elsewhere():
    """Starts something on another connection."""

    def closing(action):
        try:
            return action()
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        yield lambda action: pool.submit(closing, action)


def test_a_purge_spares_a_file_that_an_upload_has_found_but_not_yet_registered(doomed):
    stored = intake.store(*entries({"same.png": frame(31)}))
    doomed.purge()
    intake.register(create_project("other"), stored)
    assert storage.damage_to(doomed.file) is None
    assert not FileClaim.objects.exists()


def test_an_upload_waits_for_a_purge_that_has_decided_and_stores_the_file_again(
    doomed, elsewhere, monkeypatch
):
    other, is_waiting, started = create_project("other"), Event(), []
    monkeypatch.setattr(sharing, "time", SimpleNamespace(sleep=lambda _: is_waiting.set()))

    def upload_meanwhile(names):
        started.append(elsewhere(lambda: ingest(other, {"same.png": frame(31)})))
        started[0].add_done_callback(lambda _: is_waiting.set())
        is_waiting.wait()

    monkeypatch.setattr(cache, "forget", upload_meanwhile)
    doomed.purge()
    assert started[0].result()[0].is_new
    assert storage.damage_to(doomed.file) is None


@pytest.mark.parametrize("listing", [1, 2], ids=["before the snapshot", "during the snapshot"])
def test_a_backup_that_a_purge_overtakes_is_whole(cast, doomed, elsewhere, tmp_path, monkeypatch, listing):
    stored_files, calls = references.stored_files, []
    cast.sample()

    def overtaken():
        calls.append(stored_files())
        if len(calls) == listing:
            elsewhere(doomed.purge).result()
        return calls[-1]

    monkeypatch.setattr(references, "stored_files", overtaken)
    outcome = write_backup(tmp_path / "backup.zip")
    # A snapshot from before the purge still has the image, and so the backup has its file.
    assert (outcome.faults, outcome.files) == ([], listing)


def test_what_failed_and_killed_processes_left_is_pruned_and_nothing_else(cast, settings, tmp_path):
    settings.HOME = settings.SCRATCH = tmp_path
    [abandoned] = intake.store(*entries({"never-registered.png": frame(32)}))
    FileClaim.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    waiting = uploads.queue_upload(cast.project, BytesIO(zipped({"0": b""})), ["a.png"], cast.user("admin"))
    stored = storage.local_path("")
    old_and_needed = [stored / waiting.params["bundle"], stored / cast.sample().file]
    old = [
        stored / "images/.partial-1",
        stored / "uploads/unknown.zip",
        tmp_path / "cache/images/a.png",
        tmp_path / "a.upload",
    ]
    new = [stored / "images/.partial-2", tmp_path / "cache/images/b.png", tmp_path / "b.upload"]
    for path in old + new:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    for path in old + old_and_needed:
        os.utime(path, (0, time.time() - cache.KEPT_SECONDS - 1))

    pruning.prune()
    pruning.remove_leftovers()
    assert [path for path in old + old_and_needed + new if not path.exists()] == old
    assert not default_storage.exists(abandoned.file)
