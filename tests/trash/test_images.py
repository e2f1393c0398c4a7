from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.exchange.services import exports, releases
from annotation.files import cache, integrity, storage
from annotation.models import Deletion, Fingerprint, PersonDay, Round, RouteDay, Sample, Seat
from annotation.quality.services.statistics import request_scoring
from annotation.trash.services import images, purging
from tests.support.cast import ANNOTATORS, Cast, plates
from tests.support.images.small_files import frame, ingest


def states(cast):
    return dict(cast.project.samples.values_list("id", "state"))


def age(days):
    Deletion.objects.update(at=timezone.now() - timedelta(days=days))


def test_deleted_images_vanish_and_come_back_as_they_were(cast, trash):
    gold, voting = cast.gold(), cast.dispute()
    labeling = cast.sample()
    held = cast.next("annotator1")
    aside = cast.sample(state="set_aside", verdict="blank")
    entry = trash.delete(gold, voting, labeling, aside)

    assert trash.admin.get(f"{cast.url}/samples/").json()["total"] == 0
    assert trash.admin.get(f"/api/samples/{gold.pk}/preview/").status_code == 404
    assert trash.admin.get(f"/api/trash/{entry}/images/{gold.pk}/thumbnail/").status_code == 200
    assert cast.act("annotator1", held, "answer", shapes=plates()).status_code in (404, 409)
    assert cast.next("annotator2") is None
    assert cast.next("reviewer1", "vote") is None
    assert list(integrity.workflow_faults()) == []

    assert trash.restore(entry, ids=[gold.pk]).json() == {"restored": 1, "added_again": 0}
    assert [listed["images"] for listed in trash.listed()] == [3]
    trash.restore(entry)
    assert states(cast) == {gold.pk: "gold", voting.pk: "pool", labeling.pk: "pool", aside.pk: "set_aside"}
    assert trash.listed() == []
    trash.run_jobs()
    assert cast.next("annotator2")
    assert list(integrity.workflow_faults()) == []
    logged = cast.project.audit_entries.filter(action__in=("deleted", "undeleted")).order_by("id")
    assert [(row.user.username, row.after["images"]) for row in logged] == [("admin", n) for n in (4, 1, 3)]


def test_many_images_are_deleted_and_restored_by_jobs(cast, trash, monkeypatch):
    monkeypatch.setattr(images, "IMAGES_AT_ONCE", 2)
    ids, elsewhere = [cast.sample().pk for _ in range(5)], Cast("other").sample()
    assert trash.admin.post(f"{cast.url}/trash/", {"ids": [*ids, elsewhere.pk]}).json()["status"] == "queued"
    trash.run_jobs()
    [entry] = trash.listed()
    assert entry["images"] == 5
    assert trash.restore(entry["id"]).status_code == 202
    trash.run_jobs()
    assert Sample.objects.count() == 6


def test_an_image_that_is_added_again_is_new_and_outlives_the_purge_of_the_old_one(cast, trash):
    [old] = ingest(cast.project, {"cell.png": frame(0)})[0].samples
    entry = trash.delete(old)
    [receipt] = ingest(cast.project, {"cell.png": frame(0)})
    assert receipt.is_new
    assert trash.restore(entry).json() == {"restored": 0, "added_again": 1}
    trash.purge(entry)
    assert list(Sample.with_trashed.all()) == receipt.samples
    assert trash.has_file(old)


def test_a_purge_removes_every_copy_that_nothing_else_uses(cast, trash):
    [own], [shared] = (r.samples for r in ingest(cast.project, {"own.png": frame(11), "both.png": frame(12)}))
    ingest(Cast("other").project, {"both.png": frame(12)})
    Fingerprint.objects.create(sample=own, version=1, spectrum=b"", sketch=b"")
    for rendition in ("thumbnail", "pixels"):
        trash.admin.get(f"/api/samples/{own.pk}/{rendition}/").getvalue()
    cast.gold()
    export = exports.start_export(cast.project, "csv", None, False, cast.user("admin"))

    def copies():
        stored = [file.name for file in storage.stored_files()]
        cached = [str(path) for path, _ in cache.files_under(cache.folder())]
        return [name for name in stored + cached if own.sha256 in name or name == exports.stored_name(export)]

    entry = trash.delete(own, shared)
    assert len(copies()) == 4
    trash.purge(entry)
    assert copies() == []
    assert trash.has_file(shared)
    assert not Fingerprint.objects.exists()
    assert trash.admin.get(f"/api/exports/{export.pk}/").status_code in (404, 409)
    assert trash.admin.get(f"{cast.url}/jobs/", {"kind": "export"}).json() == []
    assert trash.restore(entry).status_code == 404


def test_copies_of_a_purged_image_stay_tied_to_each_other(cast, trash):
    original = cast.sample()
    first, second = (cast.gold(duplicate_of=original) for _ in range(2))
    trash.purge(trash.delete(original))
    assert dict(Sample.objects.values_list("id", "duplicate_of")) == {first.pk: None, second.pk: first.pk}


def test_a_released_image_is_purged_only_by_withdrawing_the_release(cast, trash):
    released = cast.gold()
    releases.start_release(cast.project, "v1")
    trash.run_jobs()
    plain = cast.sample()
    entry = trash.delete(released, plain)

    def export():
        return trash.admin.post(f"{cast.url}/exports/", {"format": "csv", "release": "v1", "images": False})

    for days, left in ((29, {released, plain}), (31, {released})):
        age(days)
        purging.purge_expired()
        trash.run_jobs()
        assert set(Sample.with_trashed.all()) == left
    started = export().json()
    trash.run_jobs()
    assert trash.admin.get(f"/api/jobs/{started['id']}/").json()["result"]["images"] == 1

    refusal = trash.purge(entry).json()
    assert (refusal["code"], refusal["releases"]) == ("in_releases", ["v1"])
    trash.purge(entry, withdraw_releases=["v1"])
    assert not Sample.with_trashed.exists()
    assert export().json()["code"] == "release_withdrawn"


@pytest.mark.parametrize("scored_by_0_1", [False, True])
def test_the_figures_afterwards_are_those_of_the_images_that_are_left(cast, trash, scored_by_0_1):
    def label_one():
        sample = cast.sample()
        for shift, name in enumerate(ANNOTATORS):
            cast.label(name, plates(shift=shift / 4), active_seconds=10)
        request_scoring()
        trash.run_jobs()
        return sample

    def sums():
        rows = (model.objects.order_by("id").values_list(*model.names()) for model in (RouteDay, PersonDay))
        return [value for table in rows for row in table for value in row]

    label_one()
    before, purged = sums(), label_one()
    assert sums() != before
    if scored_by_0_1:
        Round.objects.update(tallies=None)
    trash.purge(trash.delete(purged))
    assert sums() == pytest.approx(before)
    assert Seat.objects.count() == 3


def test_an_interrupted_purge_cannot_be_restored_and_goes_on_by_itself(cast, trash, monkeypatch):
    monkeypatch.setattr(purging, "IMAGES_AT_ONCE", 1)
    entry = Deletion.objects.get(pk=trash.delete(*(cast.gold() for _ in range(3))))

    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    purging.begin_purge(entry, None)
    with pytest.raises(KeyboardInterrupt):
        purging.purge(entry, interrupt)
    assert Sample.with_trashed.count() == 2
    assert trash.restore(entry.pk).json()["code"] == "purging"
    purging.purge_expired()
    trash.run_jobs()
    assert (Sample.with_trashed.count(), trash.listed()) == (0, [])
