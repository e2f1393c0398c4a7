"""Runs inside an installation on PostgreSQL: does an action hold a lock while it waits for an earlier one?"""

import time
from concurrent.futures import ThreadPoolExecutor

from django.db import connection, transaction

from annotation.exchange.services import splits
from annotation.exchange.services.imports import Options, import_labels
from annotation.intake.services import names
from annotation.learning.services import learning, promotion
from annotation.models import Learning, Prediction, Sample, TrainedModel
from annotation.quality.services import curation
from labeling.evaluation.promotion import Decision, Outcome
from labeling.messages import Message
from tests.support.cast import Cast
from tests.support.images.small_files import entries


def main():
    cast = Cast()
    project, admin = cast.project, cast.user("admin")
    starter = project.trained_models.create(number=0, origin="starter")
    learning.configure(project, uses_starter=True)
    Learning.objects.update(active=starter)
    gold = [cast.gold() for _ in range(10)]
    pool = [cast.sample(prelabel={}) for _ in range(3)]
    Prediction.objects.update(model=starter)
    # So that neither the table nor the queue's index has them in the order of their ids.
    for rank, sample in enumerate(reversed(pool)):
        Sample.objects.filter(pk=sample.pk).update(rank=rank)

    def by_id(action, samples):
        """Whichever sample is held, none after it may be taken meanwhile."""
        rows = Sample.objects.filter(pk__in=[sample.pk for sample in samples])
        return all(keeps_order(action, rows.filter(pk=s.pk), rows.filter(pk__gt=s.pk)) for s in samples)

    def conclude():
        promotion.save_reports([starter])
        promotion.conclude(starter, Decision(Outcome.BETTER, Message("better", "It is better.")))

    def import_prelabels():
        labels = f"image,label,x,y\n{pool[0].name},anode,1,1".encode()
        import_labels(project, entries({"labels.csv": labels}), Options("prelabel"))

    samples, settings = Sample.objects.all(), Learning.objects.all()
    return {
        "splits": by_id(lambda: splits.assign_splits(project), gold),
        "serials": by_id(lambda: names.set_serial_pattern(project, r"\d+"), pool),
        "priority": by_id(lambda: curation.act(project, [s.pk for s in pool], "prioritise", "", admin), pool),
        "starter off": by_id(lambda: learning.configure(project, uses_starter=False), pool),
        "promotion": keeps_order(conclude, settings, TrainedModel.objects.all()),
        "import": keeps_order(import_prelabels, settings, samples),
    }


def keeps_order(action, earlier, later):
    """Whether the action waits for the earlier rows with all the later ones still free. It is rolled back."""

    def act():
        with transaction.atomic():
            action()
            transaction.set_rollback(True)
        connection.close()

    with ThreadPoolExecutor() as pool:
        with transaction.atomic():
            list(earlier.select_for_update(no_key=True))
            acting = pool.submit(act)
            while not ((waits := someone_waits()) or acting.done()):
                time.sleep(0.01)
            free = list(later.select_for_update(no_key=True, skip_locked=True))
        acting.result()
    return waits and len(free) == later.count()


def someone_waits():
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))")
        return bool(cursor.fetchone())
