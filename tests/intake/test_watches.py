from datetime import timedelta
from unittest.mock import Mock

import pytest
from botocore.exceptions import EndpointConnectionError
from django.utils import timezone

from annotation.intake.services import locations, watches
from annotation.jobs.waiting import wait_for
from annotation.models import Job, User
from tests.support.images.small_files import frame, png, zipped


@pytest.fixture
def owner(cast, monkeypatch):
    monkeypatch.setattr(watches, "SETTLE", timedelta(0))
    User.objects.filter(pk=cast.user("owner").pk).update(is_site_admin=True)
    return cast.client("owner")


def watch(cast, client, location):
    return client.post(f"{cast.url}/watches/", {"location": str(location)})


def scan(cast):
    watches.queue_scans()
    wait_for(Job.objects.filter(kind="watch"))
    assert not Job.objects.filter(status="failed").exists()
    return sorted(cast.project.samples.values_list("name", flat=True))


def status(cast):
    return cast.client("admin").get(f"{cast.url}/watches/").json()[0]


def test_a_file_is_taken_once_it_stops_changing(cast, owner, tmp_path):
    whole, path = png(frame(0)), tmp_path / "a.png"
    watch(cast, owner, tmp_path)
    for written in (100, 200, len(whole)):
        path.write_bytes(whole[:written])
        assert scan(cast) == []
    assert (status(cast)["waiting"], status(cast)["refused"]) == (1, [])
    assert scan(cast) == scan(cast) == ["a.png"]
    assert cast.project.jobs.filter(kind="screen").count() == 1


def test_it_must_hold_still_for_a_while(cast, owner, tmp_path, monkeypatch):
    monkeypatch.setattr(watches, "SETTLE", timedelta(hours=1))
    (tmp_path / "a.png").write_bytes(png(frame(0)))
    watch(cast, owner, tmp_path)
    assert scan(cast) == scan(cast) == []


def test_a_stalled_file_is_named_and_tried_again_when_it_grows(cast, owner, tmp_path):
    whole, path = png(frame(0)), tmp_path / "a.png"
    path.write_bytes(whole[:500])
    watch(cast, owner, tmp_path)
    assert scan(cast) == scan(cast) == []
    assert status(cast)["refused"][0]["name"] == "a.png"
    path.write_bytes(whole)
    scan(cast)
    assert scan(cast) == ["a.png"]
    assert status(cast)["refused"] == []


def test_zips_are_opened_and_links_and_unfinished_names_left(cast, owner, tmp_path):
    (tmp_path / "line/day").mkdir(parents=True)
    (tmp_path / "private.png").write_bytes(png(frame(0)))
    (tmp_path / "line/link.png").symlink_to(tmp_path / "private.png")
    (tmp_path / "line/b.png.part").write_bytes(png(frame(1)))
    (tmp_path / "line/day/c.zip").write_bytes(zipped({"c.png": png(frame(2))}))
    watch(cast, owner, tmp_path / "line")
    scan(cast)
    assert scan(cast) == ["day/c.zip/c.png"]


def test_a_missing_folder_is_reported_until_it_is_back(cast, owner, tmp_path):
    watch(cast, owner, tmp_path / "mount")
    scan(cast)
    assert "is not a folder" in status(cast)["error"]
    (tmp_path / "mount").mkdir()
    scan(cast)
    assert status(cast)["error"] == ""


def test_an_s3_prefix_survives_an_outage(cast, owner, monkeypatch):
    objects = {"line/a.png": png(frame(0)), "line/day/": b"", "line/Thumbs.db": b"x"}
    listed = [{"Key": key, "Size": len(data), "ETag": key} for key, data in objects.items()]
    client = Mock(**{"get_paginator.return_value.paginate.return_value": [{"Contents": listed}]})
    monkeypatch.setattr(locations, "_s3_client", lambda: client)
    watch(cast, owner, "s3://frames/line")

    client.download_fileobj.side_effect = EndpointConnectionError(endpoint_url="the store")
    assert scan(cast) == scan(cast) == []
    assert "S3 failed" in status(cast)["error"]
    client.download_fileobj.side_effect = lambda bucket, key, file: file.write(objects[key])
    assert scan(cast) == ["a.png"]
    client.get_paginator().paginate.assert_called_with(Bucket="frames", Prefix="line/")


def test_an_s3_prefix_is_listed_from_its_recent_files_until_the_next_full_scan(cast, owner, monkeypatch):
    monkeypatch.setattr(watches, "RECENT_FILES", 1)
    monkeypatch.setattr(watches, "FULL_SCAN_SECONDS", 10**12)
    keys, starts = ["line/2.png", "line/3.png"], []

    def paginate(**request):
        starts.append(request.get("StartAfter", ""))
        return [
            {"Contents": [{"Key": key, "Size": 1, "ETag": key} for key in sorted(keys) if key > starts[-1]]}
        ]

    client = Mock(**{"get_paginator.return_value.paginate": paginate})
    client.download_fileobj.side_effect = lambda bucket, key, file: file.write(png(frame(int(key[5]))))
    monkeypatch.setattr(locations, "_s3_client", lambda: client)
    watch(cast, owner, "s3://frames/line")
    scan(cast), scan(cast)
    keys += ["line/1.png", "line/4.png"]
    scan(cast)
    assert (scan(cast), starts[-1] > "line/2.png") == (["2.png", "3.png", "4.png"], True)
    cast.project.watches.update(checked_at=None)
    scan(cast)
    assert scan(cast) == ["1.png", "2.png", "3.png", "4.png"]


def test_only_site_admins_choose_places_and_not_platemarks_own(cast, owner, tmp_path, settings):
    assert watch(cast, cast.client("admin"), tmp_path).status_code == 403
    for location in (settings.HOME / "files", settings.HOME.parent, "relative", "s3://"):
        assert watch(cast, owner, location).status_code == 400
    url = f"{cast.url}/watches/{watch(cast, owner, tmp_path).json()['id']}/"
    assert cast.client("admin").delete(url).status_code == 403
    assert owner.delete(url).status_code == 204
    assert not cast.project.watches.exists()


def test_a_folder_is_watched_once_however_it_is_written(cast, owner, tmp_path):
    ids = {watch(cast, owner, f"{tmp_path}{ending}").json()["id"] for ending in ("", "/", "/.")}
    assert len(ids) == 1


def test_each_day_is_a_batch_with_the_watchs_tags(cast, owner, tmp_path):
    owner.post(f"{cast.url}/watches/", {"location": str(tmp_path), "tags": ["line=1"]})
    for number in range(3):
        if number == 2:
            cast.project.batches.update(created_at=timezone.now() - timedelta(days=1))
        (tmp_path / f"{number}.png").write_bytes(png(frame(number)))
        scan(cast), scan(cast)
    assert list(cast.project.batches.order_by("id").values_list("source", "added")) == [
        ("watch", 2),
        ("watch", 1),
    ]
    assert cast.project.tags.filter(key="line", value="1").count() == 3


def test_old_files_are_looked_at_only_by_full_scans(cast, owner, tmp_path, monkeypatch):
    monkeypatch.setattr(watches, "RECENT_FILES", 1)
    monkeypatch.setattr(watches, "FULL_SCAN_SECONDS", 10**12)
    for number, name in enumerate(("a.png", "b.png")):
        (tmp_path / name).write_bytes(png(frame(number)))
    watch(cast, owner, tmp_path)
    scan(cast), scan(cast)
    for number, name in enumerate(("a.png", "b.png", "c.png"), 2):
        (tmp_path / name).write_bytes(png(frame(number)))
    scan(cast)
    assert scan(cast) == ["a.png", "b.png", "b.png", "c.png"]
    cast.project.watches.update(checked_at=None)
    scan(cast)
    assert scan(cast) == ["a.png", "a.png", "b.png", "b.png", "c.png"]


def test_a_share_that_is_not_mounted_for_a_while_is_not_forgotten(cast, owner, tmp_path):
    (tmp_path / "a.png").write_bytes(png(frame(0)))
    watch(cast, owner, tmp_path)
    scan(cast), scan(cast)
    (tmp_path / "a.png").unlink()
    scan(cast)
    assert status(cast)["taken"] == 1


def test_admins_are_told_once_of_a_place_that_fails(cast, owner, tmp_path):
    watch(cast, owner, tmp_path / "absent")
    scan(cast), scan(cast)
    assert "is not a folder" in cast.user("admin").notices.get().text
    (tmp_path / "absent").mkdir()
    scan(cast)
    assert not cast.user("admin").notices.exists()
