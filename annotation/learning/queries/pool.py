"""The images without gold, as a model sees them."""

from collections import defaultdict

from django.db.models import Count, QuerySet

from annotation.models import Prediction, Project, Sample
from labeling.evaluation.splits import TRAIN

# Each is predicted in five views, so more would cost more time than they teach.
MOST_TO_TRAIN_ON, MOST_TO_CHECK_ON = 200, 60
TRAINING_SHARE = 2 / 3


def frames_to_train_on(project: Project) -> list[int]:
    """The ids of a random draw of whole cells. The rest are left to judge the result on."""
    cells = defaultdict[object, list[int]](list)
    for id, serial in _unlabeled(project).values_list("id", "serial")[: 2 * MOST_TO_TRAIN_ON]:
        cells[serial or id].append(id)
    wanted = min(TRAINING_SHARE * sum(map(len, cells.values())), MOST_TO_TRAIN_ON)
    used, chosen = _trained_on(project), list[int]()
    # Cells that an earlier run used come first, since no model can be judged on them any more.
    for frames in sorted(cells.values(), key=used.isdisjoint):
        if not chosen or len(chosen) + len(frames) <= wanted:
            chosen += frames
    return chosen[:MOST_TO_TRAIN_ON]


def frames_to_check_on(project: Project) -> list[int]:
    """The ids of frames of cells that no model has trained on without labels."""
    used = _trained_on(project)
    serials = project.samples.filter(pk__in=used).exclude(serial="").values("serial")
    unseen = _unlabeled(project).exclude(pk__in=used).exclude(serial__in=serials)
    return list(unseen.values_list("id", flat=True)[:MOST_TO_CHECK_ON])


def pool_routes(project: Project) -> dict[str, int]:
    """How the images that wait in the pool would be routed."""
    pool = project.samples.filter(state=Sample.State.POOL)
    # No join: a prediction's row is wide, and the pool may be large.
    confident = pool.filter(prediction__in=Prediction.objects.filter(is_confident=True)).count()
    counts = pool.aggregate(all=Count("id"), predicted=Count("prediction"))
    return {
        "confident": confident,
        "uncertain": counts["predicted"] - confident,
        "unpredicted": counts["all"] - counts["predicted"],
    }


def _unlabeled(project: Project) -> QuerySet[Sample]:
    """In an order that is random, and the same each time."""
    waiting = project.samples.filter(state__in=(Sample.State.POOL, *Sample.IN_ROUND), split__in=("", TRAIN))
    return waiting.order_by("sha256", "page")


def _trained_on(project: Project) -> set[int]:
    return set().union(*project.trained_models.values_list("unlabeled", flat=True))
