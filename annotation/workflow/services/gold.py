"""An admin's own changes to one image's gold. Each makes a new label, and the one before it is kept."""

from django.db import transaction
from django.utils import timezone

from annotation.audit import services as audit
from annotation.errors import Conflict
from annotation.models import Action, Label, Project, Sample, Seat, User
from annotation.workflow.queries.tasks import prelabel_for_admin
from annotation.workflow.services import answers, rounds, samples
from labeling.errors import InputError
from labeling.messages import Message
from labeling.shapes import Shapes, count, from_json, to_json
from labeling.workflow.decision import Route, Ruling, Source

IS_SET_ASIDE = Message("set_aside", "This image is set aside. Restore it first.")


def save(sample: Sample, work: answers.Work, replaces: int | None, reason: str, user: User) -> Label:
    """Edit the gold that is named by `replaces`, or label an image that has none."""
    project = sample.project
    if replaces is not None and not reason:
        raise InputError("reason_needed", "Give a reason: it is kept in the image's history.")
    shapes, answer = answers.checked(project, sample, work)
    shapes = project.kind.ordered(shapes)
    summary = project.kind.summary(shapes, project.ignored_rules)
    with transaction.atomic():
        sample = _lock(sample)
        current = sample.label
        if current and current.pk != replaces and _is_a_retry(current, shapes, answer["attributes"], user):
            return current
        _expect(sample, replaces)
        if current is None:
            label = _label_now(project, sample, shapes, answer, user)
        else:
            new = samples.NewGold(
                sample, shapes, answer["attributes"], summary=summary, based_on=current, reason=reason
            )
            [label] = samples.make_gold(project, [new], Source.EDIT, user)
        _record(Action.GOLD_EDITED, user, sample, current, label)
        return label


@transaction.atomic
def revert(sample: Sample, label_id: int, replaces: int | None, reason: str, user: User) -> Label:
    """Make gold of a copy of an earlier label. A round that is under way is cancelled."""
    project, sample = sample.project, _lock(sample)
    current = sample.label
    if current and (current.source, current.based_on_id) == (Source.REVERT, label_id):
        return current
    _expect(sample, replaces)
    if (earlier := sample.labels.filter(pk=label_id, superseded_at__isnull=False).first()) is None:
        raise InputError("no_such_label", "This image has no such earlier label.")
    copy = samples.NewGold(
        sample, from_json(earlier.shapes), earlier.attributes, based_on=earlier, reason=reason
    )
    [label] = samples.make_gold(project, [copy], Source.REVERT, user)
    _record(Action.GOLD_REVERTED, user, sample, current, label)
    return label


def _lock(sample: Sample) -> Sample:
    locked = samples.lock(Sample.objects.filter(pk=sample.pk))
    if not locked or locked[0].state == Sample.State.SET_ASIDE:
        raise Conflict(IS_SET_ASIDE)
    return locked[0]


def _expect(sample: Sample, label_id: int | None) -> None:
    if sample.label_id != label_id:
        raise Conflict("stale_label", "This image's gold has changed meanwhile.", label=sample.label_id)


def _is_a_retry(current: Label, shapes: Shapes, attributes: list[str], user: User) -> bool:
    return (current.author_id, current.shapes, current.attributes) == (user.pk, to_json(shapes), attributes)


def _label_now(project: Project, sample: Sample, shapes: Shapes, answer: dict, user: User) -> Label:
    """As a round of one seat, so that the time and the pre-label are on record as for any other gold."""
    route = Route.UNCERTAIN if prelabel_for_admin(sample) else Route.BLIND
    samples.cancel_rounds([sample])
    round = project.rounds.create(sample=sample, route=route, prediction=sample.prediction)
    seat = round.seats.create(
        project=project,
        task=Seat.Task.ADJUDICATE,
        stage=Seat.ADJUDICATION_STAGE,
        slot=0,
        status=Seat.Status.ANSWERED,
        user=user,
        answered_at=timezone.now(),
        ruling=Ruling.GOLD,
        **answer,
    )
    return rounds.close_as_gold(round, shapes, seat.attributes, Source.ADJUDICATION, [seat], user)


def _record(action: Action, user: User, sample: Sample, old: Label | None, new: Label) -> None:
    reason = {"reason": new.reason} if new.reason else {}
    audit.record(action, user, sample.project, sample.name, _facts(old), _facts(new) | reason)


def _facts(label: Label | None) -> dict[str, object]:
    if label is None:
        return {}
    marks = count(from_json(label.shapes))
    return {"label": label.pk, "marks": marks, "attributes": label.attributes}
