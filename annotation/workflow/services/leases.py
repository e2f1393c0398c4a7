"""Handing out seats, and taking them back. A seat changes hands only under its sample's lock."""

from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import datetime, timedelta

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation.errors import Conflict
from annotation.models import Project, Round, Sample, Seat, User
from annotation.workflow.queries import checks, tasks
from annotation.workflow.services import rounds
from labeling.workflow.decision import Route

# The image in hand and the one fetched ahead, in each of two tabs.
MAX_HELD = 4


def take_seat(
    project: Project,
    user: User,
    task: str,
    holding: Collection[int] = (),
    on_lost: Callable[[Seat], None] | None = None,
) -> Seat | None:
    """A seat that the person already has, other than those in `holding`, or else a new one.

    `on_lost` is told, once, of each seat on which the person left a draft that they can no longer finish.
    """
    held = 0
    for seat_id, status in tasks.own_seats(project.pk, user.pk, task):
        if seat_id in holding and status == Seat.Status.HELD:
            held += 1
            continue
        seat = Seat.objects.select_related("round__sample").get(pk=seat_id)
        seat.project, seat.user = project, user
        if seat_id in holding:
            # It has lapsed. The new seat could otherwise be in the same round, and shut this one out.
            held += resume(seat)
        elif resume(seat):
            return seat
        elif on_lost and _close_lapsed(seat):
            on_lost(seat)
    if held >= MAX_HELD:
        return None
    known_gold = checks.draw_gold(project, user) if task == Seat.Task.LABEL else None
    while True:
        # The same person's other request may have taken a seat in the round a moment earlier.
        with suppress(IntegrityError):
            if claimed := _claim(project, user, task, known_gold):
                return claimed
        # A claim passes over rounds that are being written, and those may be all that is left.
        if not (busy := tasks.open_seats_for(project.pk, user.pk, task).select_related("round").first()):
            return None
        with transaction.atomic():
            rounds.lock_round(project, busy.round)


def resume(seat: Seat) -> bool:
    """Renew a lease, and say whether the seat is still its owner's."""
    try:
        with transaction.atomic():
            hold(seat, rounds.lock_round(seat.project, seat.round))
    except Conflict:
        _close_lapsed(seat, draft_version=0)
        return False
    return True


def hold(seat: Seat, round: Round, **fields: object) -> None:
    """Renew the lease and write `fields` with it. A lapsed seat gets a slot back if one is free.

    The caller has `round` from `lock_round`.
    """
    seat.lease_until = lease_end(seat.project)
    fields = {"status": Seat.Status.HELD, "lease_until": seat.lease_until} | fields
    if Seat.objects.filter(pk=seat.pk, status=Seat.Status.HELD).update(**fields):
        return
    seat.refresh_from_db(fields=["status"])
    if seat.status == Seat.Status.ANSWERED:
        raise Conflict("already_answered", "You have already submitted this image, perhaps in another tab.")
    if seat.status != Seat.Status.LAPSED or round.closed_at:
        raise Conflict(
            "not_needed", "This image was settled, or taken out of the queue, while you had it open."
        )
    assert seat.user_id
    free = tasks.open_seats_for(seat.project_id, seat.user_id, seat.task)
    if (vacant := free.filter(round=round, stage=seat.stage).first()) is None:
        raise Conflict("seat_lost", "Your time on this image ran out, and someone else has taken it over.")
    slot = vacant.slot
    vacant.delete()
    Seat.objects.filter(pk=seat.pk).update(slot=slot, **fields)
    seat.status = Seat.Status.HELD


@transaction.atomic
def give_up(seat: Seat, status: Seat.Status, **only_if: object) -> Round:
    """Free a held seat's slot for someone else, and return the locked round.

    A seat that was being revised keeps its slot, and its earlier answer stands.
    """
    round = rounds.lock_round(seat.project, seat.round)
    held = Seat.objects.filter(pk=seat.pk, status=Seat.Status.HELD, **only_if)
    stands = held.exclude(answered_at=None).update(status=Seat.Status.ANSWERED)
    if stands or held.update(status=status, slot=None, lease_until=None):
        rounds.advance(round)
    return round


@transaction.atomic
def release(seat: Seat) -> None:
    """Hand back a seat that was never worked on, such as one fetched ahead.

    A check stays with its holder: nobody waits for it, and one that vanished on a reload would be known.
    """
    if not seat.round.reference_id:
        rounds.return_to_pool(give_up(seat, Seat.Status.LAPSED, draft_version=0))


def expire_leases() -> None:
    """Checks are left alone, as in `release`."""
    now = timezone.now()
    expired = Seat.objects.filter(status=Seat.Status.HELD, lease_until__lt=now)
    for seat in expired.filter(round__reference=None).select_related("project", "round"):
        give_up(seat, Seat.Status.LAPSED, lease_until__lt=now)


def revoke(seats: QuerySet[Seat]) -> None:
    """Take back the seats of someone who may no longer fill them."""
    held = seats.filter(status=Seat.Status.HELD).select_related("project", "round")
    for seat in held.order_by("round__sample"):
        give_up(seat, Seat.Status.LAPSED)


def _claim(project: Project, user: User, task: str, known_gold: Sample | None) -> Seat | None:
    """Never waits for a lock, so it cannot deadlock with an answer that closes the round."""
    # Prepared first, because on SQLite every other writer waits for the transaction.
    waiting = tasks.seats_to_claim(project.pk, user.pk, task)
    is_labeling = task == Seat.Task.LABEL
    ahead = waiting.filter(pk__gt=tasks.place_in_queue(project.pk, user.pk)) if is_labeling else None
    with transaction.atomic():
        seat = rounds.open_check(project, known_gold) if known_gold else None
        if seat is None and ahead is not None:
            seat = ahead.first() or _open_next_round(project, user)
        if (seat := seat or waiting.first()) is None:
            return None
        seat.project, seat.user = project, user
        seat.status, seat.lease_until = Seat.Status.HELD, lease_end(project)
        seat.save(update_fields=["user", "status", "lease_until"])
        if task == Seat.Task.ADJUDICATE:
            _take_up_skipped_draft(seat)
        return seat


def _take_up_skipped_draft(seat: Seat) -> None:
    skipped = seat.round.seats.filter(user=seat.user, task=seat.task, status=Seat.Status.SKIPPED)
    if (earlier := skipped.order_by("id").last()) and earlier.draft:
        seat.draft, seat.draft_version = earlier.draft, earlier.draft_version
        seat.save(update_fields=["draft", "draft_version"])


def _open_next_round(project: Project, user: User) -> Seat | None:
    """Rounds open one at a time, on demand, so that a newer model can re-rank all the rest."""
    sample = tasks.lock_next_sample(project.pk)
    if sample is None or (not sample.prediction and tasks.prelabels_are_coming(project)):
        return None
    route = rounds.draw_route(project, sample.prediction)
    if route != Route.BLIND and tasks.must_be_blind(sample):
        route = Route.BLIND
    if route == Route.CONFIDENT and not checks.may_label_alone(project, user):
        route = Route.UNCERTAIN
    return rounds.open_round(project, sample, route)


def _close_lapsed(seat: Seat, **only_if: object) -> bool:
    lapsed = Seat.objects.filter(pk=seat.pk, status=Seat.Status.LAPSED, **only_if)
    return bool(lapsed.update(status=Seat.Status.CLOSED))


def lease_end(project: Project) -> datetime:
    return timezone.now() + timedelta(minutes=project.policy.lease_minutes)
