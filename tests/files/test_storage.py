import stat
from io import BytesIO

from annotation.files import storage


def test_stored_files_are_private():
    path = storage.local_path(storage.put("health", BytesIO(b"ok")))
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_scratch_space_of_a_killed_process_is_taken_back_and_no_other(settings, tmp_path):
    settings.SCRATCH = tmp_path
    for name, signature in (("killed", "4321"), ("starting", "")):
        (tmp_path / name / "files").mkdir(parents=True)
        (tmp_path / name / "owner").write_text(signature)
    with storage.scratch_folder() as in_use, storage.scratch_folder():
        assert in_use.is_dir()
    assert [folder.name for folder in tmp_path.iterdir()] == ["starting"]


def test_a_lost_image_is_named_as_that(cast):
    sample = cast.sample()
    sample.file, sample.sha256 = "images/lost.png", "lost"
    sample.save()
    response = cast.client("admin").get(f"/api/samples/{sample.pk}/preview/")
    assert response.json()["detail"] == "Its file is missing from storage."
