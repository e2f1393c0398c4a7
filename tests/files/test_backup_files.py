"""Which files a backup holds, when storage is damaged or changes under it."""

import os
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from zipfile import ZipFile

import orjson
import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection

from annotation.files import references, storage
from annotation.files.backups import SHARED_FOLDER, writing
from annotation.intake.services import uploads
from annotation.jobs.execution import run_job
from labeling.messages import Message
from tests.support.images.small_files import frame, ingest, png, zipped
from tests.support.migrated import migrated

pytestmark = pytest.mark.django_db(transaction=True)


def files_in(backup):
    with ZipFile(backup) as archive:
        return orjson.loads(archive.read("manifest.json"))["files"]


def upload(cast, seed):
    bundle = BytesIO(zipped({"0": png(frame(seed))}))
    return uploads.queue_upload(cast.project, bundle, ["cell.png"], cast.user("admin"))


def test_lost_files_fail_backup_and_restore_and_are_mended_by_ingesting_again(cast, tmp_path, capsys):
    originals = {f"{seed}.png": frame(seed) for seed in range(3)}
    sound, cut, lost = (receipt.samples[0] for receipt in ingest(cast.project, originals))
    message = Message("lost", "{name} is lost.", name="1.png")
    cast.project.jobs.update(error=message, result=[message])
    storage.put(cut.file, BytesIO(png(frame(1))[:100]))
    default_storage.delete(lost.file)

    with pytest.raises(CommandError, match=r"Found 2 faults.*original again"):
        call_command("backup", tmp_path / "short.zip")
    printed = capsys.readouterr().out
    assert "changed: 1.png in line" in printed
    assert "missing: 2.png in line" in printed
    assert files_in(tmp_path / "short.zip") == [sound.file]
    restored = migrated(tmp_path / "home")
    with pytest.raises(RuntimeError, match=r"Found 2 faults. Everything else was restored"):
        restored.run("restore", tmp_path / "short.zip")
    assert restored.call("tests.support.seeds.rows:message_codes_of_a_job") == ["lost", "lost"]

    ingest(cast.project, originals)
    call_command("backup", tmp_path / "whole.zip")
    assert files_in(tmp_path / "whole.zip") == sorted([sound.file, cut.file, lost.file])


def test_a_short_listing_of_the_store_loses_nothing(cast, tmp_path, monkeypatch):
    sample = cast.sample()
    monkeypatch.setattr(storage.DurableFileSystemStorage, "listdir", lambda *_: ([], []))
    writing.write_backup(tmp_path / "backup.zip")
    assert files_in(tmp_path / "backup.zip") == [sample.file]


def test_an_upload_that_still_waits_is_in_the_backup(cast, tmp_path):
    job = upload(cast, 0)
    assert writing.write_backup(tmp_path / "backup.zip").faults == []
    assert files_in(tmp_path / "backup.zip") == [job.params["bundle"]]


def test_an_upload_that_is_taken_in_during_the_snapshot_is_in_the_backup(cast, tmp_path, monkeypatch):
    job, awaited_files = upload(cast, 0), references.awaited_files

    def ingest_elsewhere():
        run_job(job.pk)
        connection.close()

    def overtaken():
        names = awaited_files()
        with ThreadPoolExecutor() as other:
            other.submit(ingest_elsewhere).result()
        return names

    monkeypatch.setattr(references, "awaited_files", overtaken)
    assert writing.write_backup(tmp_path / "backup.zip").faults == []
    assert files_in(tmp_path / "backup.zip") == [cast.project.samples.get().file]
    with ZipFile(tmp_path / "backup.zip") as archive:
        assert b"cell.png" in archive.read("tables/sample.jsonl")


def test_backups_in_one_folder_copy_each_image_once_and_each_restores_whole(cast, tmp_path, monkeypatch):
    folder, first, opened = tmp_path / "backups", cast.sample(), []
    folder.mkdir()
    os.utime(storage.local_path(first.file), (0, 0))
    writing.write_into_folder(folder / "1.zip")
    second, open_stored = cast.sample(), default_storage.open
    with monkeypatch.context() as patched:
        patched.setattr(default_storage, "open", lambda name: opened.append(name) or open_stored(name))
        writing.write_into_folder(folder / "2.zip")
    assert opened == [second.file]

    (folder / "1.zip").unlink()
    restored = migrated(tmp_path / "home")
    (folder / "2.zip").rename(tmp_path / "2.zip")
    with pytest.raises(RuntimeError, match="needs its images"):
        restored.run("restore", tmp_path / "2.zip")
    assert restored.run("restore", (tmp_path / "2.zip").rename(folder / "2.zip"))[0]["files"] == 2


def test_a_later_backup_mends_a_shared_copy_names_a_damaged_original_and_drops_what_none_needs(
    cast, tmp_path
):
    spoiled_copy, spoiled_original, purged = (cast.sample() for _ in range(3))
    shared = tmp_path / SHARED_FOLDER
    writing.write_into_folder(tmp_path / "1.zip")
    copy = shared / spoiled_copy.file
    sound = copy.read_bytes()
    copy.write_bytes(sound[::-1])
    storage.put(spoiled_original.file, BytesIO(b"cut"))
    purged.delete()

    outcome = writing.write_into_folder(tmp_path / "2.zip")
    assert ([fault.subject for fault in outcome.faults], outcome.files) == ([spoiled_original.file], 2)
    assert copy.read_bytes() == sound
    assert (shared / purged.file).exists()
    (tmp_path / "1.zip").unlink()
    writing.write_into_folder(tmp_path / "3.zip")
    assert not (shared / purged.file).exists()
