import cv2
import pytest

from annotation.exchange.services import releases
from annotation.files.integrity import workflow_faults
from annotation.jobs.execution import run_job
from annotation.learning.queries.learning import current_classes
from annotation.learning.services import learning
from annotation.models import Job, Label, Prediction, Sample
from annotation.quality.services import tags
from tests.exchange.formats.support import picture
from tests.exchange.test_imports import boxes, gold, run, table
from tests.intake.test_batches import upload
from tests.quality.test_tags import tagged
from tests.support.cast import Cast, plates, run_jobs
from tests.support.images.small_files import frame, png


@pytest.fixture
def cast(db):
    cast = Cast()
    learning.configure(cast.project, uses_starter=False, is_automatic=False)
    return cast


def undo(cast, batch):
    """What the preview counts, once the undo has done as much."""
    admin, url = cast.client("admin"), f"{cast.url}/batches/{batch}/undo/"
    plan = admin.get(url).json()
    job = Job.objects.get(pk=admin.post(url).json()["id"])
    run_job(job.pk)
    job.refresh_from_db()
    assert job.error == ""
    assert {
        name: job.result.get(name, 0) for name in ("images", "labels", "displaced", "tags")
    }.items() <= plan.items()
    assert list(workflow_faults()) == []
    return {name: count for name, count in plan.items() if count}


def states(cast):
    return dict(cast.project.samples.values_list("name", "state"))


def test_an_upload_goes_to_the_trash_but_for_what_people_have_begun(cast):
    batch = upload(cast, {"a.png": png(frame(0)), "b.png": png(frame(1))})
    run_jobs()
    cast.next("annotator1")
    assert undo(cast, batch) == {"images": 1, "images_with_work": 1}
    assert states(cast) == {"a.png": "labeling"}
    assert Sample.with_trashed.get(name="b.png").state == "trashed"
    report = cast.client("admin").get(f"{cast.url}/batches/{batch}/").json()
    assert (report["added"], report["undone_by"], report["undo_counts"]) == (2, "admin", {"images": 1})


def test_what_an_upload_displaced_comes_back(cast):
    upload(cast, {"original.png": png(frame(0))})
    run_jobs()
    larger = cv2.resize(frame(0), None, fx=1.5, fy=1.5, interpolation=cv2.INTER_CUBIC)
    batch = upload(cast, {"large.png": png(larger)})
    run_jobs()
    assert states(cast) == {"original.png": "set_aside", "large.png": "pool"}
    assert undo(cast, batch) == {"images": 1, "displaced": 1}
    assert states(cast) == {"original.png": "pool"}


def test_an_image_that_came_twice_goes_once_both_batches_are_undone(cast):
    files = {"a.png": png(frame(0))}
    first, second, third = (upload(cast, files, tags=tag) for tag in ("first", "second", "third"))
    assert undo(cast, third) == {"tags": 1}
    assert tagged(cast) == {"a.png": ["first", "second"]}
    assert undo(cast, first) == {"images_in_other_batches": 1, "tags": 1}
    assert tagged(cast) == {"a.png": ["second"]}
    assert undo(cast, second) == {"images": 1}


def test_an_import_gives_way_to_the_gold_that_it_replaced(cast):
    earlier, _ = cast.gold(name="had.png"), cast.sample(name="bare.png")
    tags.change(cast.project, Sample.objects.all(), "lot=1")
    files = {
        "l.csv": table(dict.fromkeys(["had.png", "bare.png", "new.png"], plates(4))),
        "new.png": picture(),
    }
    batch = run(cast, files, replace=True, tags="lot=2, wrong")["batch"]
    assert undo(cast, batch) == {"images": 1, "labels": 3, "labels_restored": 1, "tags": 2}
    assert states(cast) == {"had.png": "gold", "bare.png": "pool"}
    assert Sample.objects.values_list("label", "count").get(pk=earlier.pk) == (
        earlier.label_id,
        earlier.count,
    )
    assert tagged(cast) == {"had.png": ["lot=1"], "bare.png": ["lot=1"]}
    assert undo(cast, batch) == {}


def test_released_gold_stays(cast):
    batch = run(cast, {"l.csv": table({"a.png": plates()}), "a.png": picture()})["batch"]
    run_jobs()
    releases.start_release(cast.project, "v1")
    run_jobs()
    assert undo(cast, batch) == {"images_with_work": 1, "labels_kept": 1}
    assert gold(cast) == {"a.png": plates()}


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
@pytest.mark.parametrize("target", ["gold", "prelabel"])
def test_imports_on_top_of_each_other_are_undone_in_any_order(cast, target, order):
    sample = cast.sample(name="a.png")

    def shapes():
        sample.refresh_from_db()
        marks = sample.label or sample.prediction
        return marks and marks.shapes

    run(cast, {"l.csv": table({"a.png": plates(3)})}, target)
    batches = [
        run(cast, {"l.csv": table({"a.png": plates(n)})}, target, replace=True)["batch"] for n in (4, 5)
    ]
    undo(cast, batches[order[0]])
    assert shapes() == plates(5 if order[0] == 0 else 4)
    undo(cast, batches[order[1]])
    assert shapes() == plates(3)


def test_splits_and_classes_that_an_import_brought_go_with_it(db):
    cast = Cast(kind="defects")
    cast.sample(name="a.png"), cast.sample(name="b.png")
    suggested = current_classes(cast.project)
    marks = {"wrong": [[1, 1, 9, 9]]}
    batch = run(cast, {"train/l.csv": boxes({"a.png": marks}), "test/l.csv": boxes({"b.png": marks})})[
        "batch"
    ]
    undo(cast, batch)
    cast.project.refresh_from_db()
    assert current_classes(cast.project) == suggested
    assert set(Sample.objects.values_list("state", "split")) == {("pool", "")}
    assert Label.objects.filter(superseded_at=None).count() == 0


def test_imported_prelabels_are_withdrawn_where_nobody_has_opened_them(cast):
    names = [cast.sample().name for _ in range(3)]
    run(cast, {"l.csv": table(dict.fromkeys(names, plates()))}, "prelabel")
    cast.next("annotator1")
    admin, url = cast.client("admin"), f"{cast.url}/imported-prelabels/"
    assert admin.get(url).json() == admin.delete(url).json() == {"images": 2}
    assert admin.get(url).json() == {"images": 0}
    assert Sample.objects.exclude(prediction=None).get().state == "labeling"
    assert Prediction.objects.count() == 3
