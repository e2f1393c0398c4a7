"""What happens between an import's staging and its publishing."""

from datetime import timedelta

import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from annotation.exchange.services.imports import Options, apply, import_labels, staging, uploads
from annotation.files import sharing
from annotation.files.integrity import file_faults, workflow_faults
from annotation.files.references import stored_files
from annotation.intake.services import ingest
from annotation.models import Batch, ImportItem, Label, Prediction, Sample, SampleTag
from annotation.workflow.services import samples
from labeling.formats.images import png
from tests.exchange.test_imports import gold, table
from tests.support.cast import plates
from tests.support.images.small_files import entries

NEW_IMAGE = png(np.full((600, 600), 77, np.uint8))


@pytest.fixture
def import_while(cast, monkeypatch):
    """Imports labels for a.png and b.png, with something happening once both are staged."""
    monkeypatch.setattr(apply, "IMAGES_PER_TRANSACTION", 1)
    cast.sample(name="a.png"), cast.sample(name="b.png")

    def run(happening, **options):
        def progress(done, total, message):
            if done == total == 2:
                happening()

        files = entries({"l.csv": table(dict.fromkeys(["a.png", "b.png"], plates()))})
        return import_labels(cast.project, files, Options(tags="x", **options), progress=progress)

    return run


def leftovers():
    return sum(
        rows.count()
        for rows in (
            Label.with_staged,
            Prediction.objects,
            *(m.objects for m in (ImportItem, SampleTag, Batch)),
        )
    )


def test_staged_gold_is_not_to_be_seen(cast, import_while):
    seen = []

    def look():
        admin = cast.client("admin")
        history = admin.get(f"/api/samples/{Sample.objects.first().pk}/history/").json()
        batches = admin.get(f"{cast.url}/batches/").json()["batches"]
        seen.append((Label.with_staged.count(), history["labels"], batches, gold(cast)))

    assert import_while(look).is_applied
    assert seen == [(2, [], [], {})]
    assert gold(cast) == {"a.png": plates(), "b.png": plates()}


def test_a_staged_prelabel_is_not_in_the_history(cast, import_while):
    seen = []

    def look():
        history = cast.client("admin").get(f"/api/samples/{Sample.objects.first().pk}/history/").json()
        seen.append(len(history["predictions"]))

    import_while(look, target="prelabel")
    look()
    assert seen == [0, 1]


def test_work_begun_meanwhile_stops_the_import_and_nothing_is_left(cast, import_while):
    report = import_while(lambda: cast.next("annotator1"))
    assert (report.is_applied, report.can_replace, leftovers()) == (False, True, 0)


def test_replacing_reaches_no_more_work_than_was_announced(cast, import_while):
    report = import_while(lambda: cast.next("annotator1"), replace=True, announced=0)
    assert (list(report.obstacles), report.cancelled, leftovers()) == (["announced"], 1, 0)
    assert import_while(lambda: None, replace=True, announced=1).is_applied


def test_an_image_set_aside_meanwhile_is_passed_over(cast, import_while):
    report = import_while(lambda: samples.set_aside(Sample.objects.filter(name="a.png"), "manual", "No"))
    assert (report.images, list(gold(cast)), Label.with_staged.count()) == (1, ["b.png"], 1)


@pytest.mark.parametrize("target", ["gold", "prelabel"])
def test_what_a_killed_import_staged_is_removed_later(import_while, monkeypatch, target):
    with monkeypatch.context() as killed:
        killed.setattr(staging.Stage, "discard_if_pending", lambda batch: None)
        with pytest.raises(ZeroDivisionError):
            import_while(lambda: 1 / 0, target=target)
    uploads.remove_old_uploads()
    assert leftovers() > 0
    Batch.objects.update(created_at=timezone.now() - timedelta(days=2))
    uploads.remove_old_uploads()
    assert leftovers() == 0


@pytest.fixture
def import_new_image_while(cast):
    def run(happening, target):
        def progress(done, total, message):
            if done == total == 1:
                happening()

        files = entries({"l.csv": table({"new.png": plates()}), "new.png": NEW_IMAGE})
        return import_labels(cast.project, files, Options(target, tags="x"), progress=progress)

    return run


@pytest.mark.parametrize(("target", "state"), [("gold", "gold"), ("prelabel", "screening")])
def test_a_new_image_appears_only_with_its_labels(cast, import_new_image_while, target, state):
    seen = []

    def look():
        trash = cast.client("admin").get(f"{cast.url}/trash/").json()
        seen.append((Sample.with_trashed.count(), Sample.objects.count(), trash, list(workflow_faults())))

    import_new_image_while(look, target)
    assert seen == [(1, 0, [], [])]
    sample = Sample.objects.get()
    assert (sample.state, sample.batch.added, sample.tags.get().value) == (state, 1, "x")
    assert [event.state for event in sample.events.order_by("id")] == list(
        dict.fromkeys(["screening", state])
    )


def test_the_labels_go_to_a_copy_that_was_uploaded_meanwhile(cast, import_new_image_while):
    upload = entries({"copy.png": NEW_IMAGE})
    report = import_new_image_while(lambda: list(ingest.take_in(cast.project, upload)), "gold")
    assert (report.new_images, gold(cast), Sample.with_trashed.count()) == (0, {"copy.png": plates()}, 1)
    sharing.remove_discarded()
    assert not [*workflow_faults(), *file_faults(stored_files())]


def test_a_failed_import_takes_its_new_images_and_their_files_with_it(import_new_image_while):
    files = []

    def fail():
        files.extend(stored_files())
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        import_new_image_while(fail, "gold")
    sharing.remove_discarded()
    assert (Sample.with_trashed.count(), leftovers()) == (0, 0)
    assert [default_storage.exists(name) for name in files] == [False]
