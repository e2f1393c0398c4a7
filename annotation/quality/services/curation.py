"""An admin's actions on many images at once."""

from collections.abc import Callable, Collection, Sequence

from django.db import transaction
from django.db.models import QuerySet

from annotation.bulk import in_turns
from annotation.intake.services import screening
from annotation.jobs import table
from annotation.jobs.run import Run
from annotation.models import Confirmation, Job, Project, Sample, User
from annotation.quality.queries.suspects import suspect_gold
from annotation.workflow.services import rounds, samples
from labeling.errors import InputError

# One transaction's worth: people who submit meanwhile wait for it. More than this is left to a job.
IMAGES_A_BATCH = 200


def _set_priority(chosen: QuerySet[Sample], priority: int) -> int:
    """Only images that have yet to enter a round have a place in the queue."""
    waiting = chosen.filter(state__in=(Sample.State.SCREENING, Sample.State.POOL)).exclude(priority=priority)
    return samples.update(waiting, priority=priority)


def _confirm(project: Project, chosen: QuerySet[Sample], user: User) -> int:
    labels = chosen.filter(suspect_gold(project, "any")).order_by("id").values_list("label", flat=True)
    confirmations = [Confirmation(label_id=label, user=user) for label in labels]
    return len(Confirmation.objects.bulk_create(confirmations, ignore_conflicts=True))


# Each passes over the images that it does not apply to, and counts the rest.
ACTIONS: dict[str, Callable[[Project, QuerySet[Sample], str, User], int]] = {
    "prioritise": lambda project, chosen, reason, user: _set_priority(chosen, 1),
    "deprioritise": lambda project, chosen, reason, user: _set_priority(chosen, 0),
    "reopen": rounds.reopen,
    "set_aside": lambda project, chosen, reason, user: samples.set_aside(chosen, "manual", reason, user),
    "restore": lambda project, chosen, reason, user: screening.restore(project, chosen, user),
    "confirm": lambda project, chosen, reason, user: _confirm(project, chosen, user),
}
NEED_A_REASON = ("reopen", "set_aside")


def act(project: Project, chosen: Collection[int], action: str, reason: str, user: User) -> int | Job:
    """The number of images changed, or the job that will change them."""
    if action in NEED_A_REASON and not reason:
        raise InputError("Give a reason: it is kept in each image's history.")
    ids = sorted(set(chosen))
    if len(ids) > IMAGES_A_BATCH:
        return table.enqueue("curate", project, {"ids": ids, "action": action, "reason": reason}, user=user)
    with transaction.atomic():
        return _apply(project, ids, action, reason, user)


def curate(run: Run) -> dict[str, int]:
    """Progress is saved with each batch, so a second attempt repeats none."""
    assert run.job.user
    ids, action, reason = (run.params[name] for name in ("ids", "action", "reason"))
    done = run.job.done
    result = run.job.result or {"changed": 0}
    for batch in in_turns(ids[done:], IMAGES_A_BATCH):
        with run.transaction():
            result["changed"] += _apply(run.project, batch, action, reason, run.job.user)
            done += len(batch)
            table.current(run.job).update(done=done, total=len(ids), result=result)
    return result


def _apply(project: Project, ids: Sequence[int], action: str, reason: str, user: User) -> int:
    return ACTIONS[action](project, project.samples.filter(pk__in=ids), reason, user)
