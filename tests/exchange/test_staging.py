"""What happens between an import's staging and its publishing."""

from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.exchange.services.imports import Options, apply, import_labels, staging, uploads
from annotation.models import Batch, ImportItem, Label, Prediction, Sample, SampleTag
from annotation.workflow.services import samples
from tests.exchange.test_imports import gold, table
from tests.support.cast import plates
from tests.support.images.small_files import entries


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


def test_work_begun_meanwhile_stops_the_import_and_nothing_is_left(cast, import_while):
    report = import_while(lambda: cast.next("annotator1"))
    assert (report.is_applied, report.can_replace, leftovers()) == (False, True, 0)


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
