"""An admin's actions on many images at once. Each passes over the images that it does not apply to."""

from collections.abc import Collection, Sequence

from django.db import transaction
from django.db.models import QuerySet

from annotation.audit import services as audit
from annotation.bulk import in_turns
from annotation.exchange.services import prelabels
from annotation.intake.services import screening
from annotation.jobs import table
from annotation.jobs.run import Run
from annotation.models import Action, Confirmation, Job, Project, Sample, User
from annotation.quality.queries.suspects import suspect_gold
from annotation.quality.services import tags as tagging
from annotation.trash.services.entries import SHOWN_NAMES, first_names
from annotation.workflow.services import rounds, samples
from labeling.errors import InputError
from labeling.quality.tags import parse, parse_new

# One transaction's worth: people who submit meanwhile wait for it. More than this is left to a job.
IMAGES_A_BATCH = 200

# Each action, and how the audit log records it.
ACTIONS: dict[str, Action | None] = {
    "prioritise": None,
    "deprioritise": None,
    "confirm": None,
    "withdraw": None,  # it writes its own entry
    "reopen": Action.IMAGES_REOPENED,
    "review": Action.IMAGES_REOPENED,
    "set_aside": Action.IMAGES_SET_ASIDE,
    "restore": Action.IMAGES_RESTORED,
    "tag": Action.TAGS_CHANGED,
    "untag": Action.TAGS_CHANGED,
}
NEED_A_REASON = ("reopen", "review", "set_aside")


def act(
    project: Project, chosen: Collection[int], action: str, reason: str, user: User, tags: str = ""
) -> int | Job:
    """The number of images changed, or the job that will change them."""
    if action in NEED_A_REASON and not reason:
        raise InputError("reason_needed", "Give a reason: it is kept in each image's history.")
    if action in ("tag", "untag") and not (parse_new if action == "tag" else parse)(tags):
        raise InputError("tags_needed", "Name at least one tag.")
    ids, asked = sorted(set(chosen)), {"action": action, "reason": reason, "tags": tags}
    if len(ids) > IMAGES_A_BATCH:
        return table.enqueue("curate", project, {"ids": ids, **asked}, user=user)
    with transaction.atomic():
        changed = _apply(project, ids, user, **asked)
        _audit(project, user, ids, changed, **asked)
        return changed


def curate(run: Run) -> dict[str, int]:
    """Progress is saved with each batch, so a second attempt repeats none."""
    assert run.job.user
    asked = dict(run.params)
    ids, done = asked.pop("ids"), run.job.done
    result = run.job.result or {"changed": 0}
    for batch in in_turns(ids[done:], IMAGES_A_BATCH):
        with run.transaction():
            changed = _apply(run.project, batch, run.job.user, **asked)
            # With the first change, so that a job that is stopped halfway is on record too.
            if changed and not result["changed"]:
                _audit(run.project, run.job.user, batch, len(ids), **asked)
            result["changed"] += changed
            done += len(batch)
            table.current(run.job).update(done=done, total=len(ids), result=result)
    return result


def _apply(project: Project, ids: Sequence[int], user: User, action: str, reason: str, tags: str = "") -> int:
    chosen = project.samples.filter(pk__in=ids)
    match action:
        case "prioritise" | "deprioritise":
            return _set_priority(chosen, int(action == "prioritise"))
        case "confirm":
            return _confirm(project, chosen, user)
        case "withdraw":
            return prelabels.withdraw(project, chosen, user)
        case "reopen" | "review":
            return rounds.reopen(project, chosen, reason, user, from_gold=action == "review")
        case "set_aside":
            return samples.set_aside(chosen, "manual", reason, user)
        case "restore":
            return screening.restore(project, chosen, user)
        case "tag":
            return tagging.change(project, chosen, add=tags)
        case "untag":
            return tagging.change(project, chosen, remove=tags)
    raise ValueError(action)


def _audit(
    project: Project, user: User, ids: Sequence[int], images: int, action: str, **details: str
) -> None:
    if images and (entry := ACTIONS[action]):
        given = {name: text for name, text in details.items() if text}
        names = project.samples.filter(pk__in=ids[: SHOWN_NAMES + 1]).order_by("id")
        subject = first_names(list(names.values_list("name", flat=True)))
        audit.record(entry, user, project, subject, after={"action": action, "images": images, **given})


def _set_priority(chosen: QuerySet[Sample], priority: int) -> int:
    """Only images that have yet to enter a round have a place in the queue."""
    waiting = chosen.filter(state__in=(Sample.State.SCREENING, Sample.State.POOL)).exclude(priority=priority)
    return samples.update(waiting, priority=priority)


def _confirm(project: Project, chosen: QuerySet[Sample], user: User) -> int:
    labels = chosen.filter(suspect_gold(project, "any")).order_by("id").values_list("label", flat=True)
    confirmations = [Confirmation(label_id=label, user=user) for label in labels]
    return len(Confirmation.objects.bulk_create(confirmations, ignore_conflicts=True))
