"""What admins may not see, because they too label, vote and adjudicate.

Any admin may yet be asked to adjudicate an open round, between anonymous answers. So its answers, authors,
votes and prediction are shown to none of them until it closes.
"""

from annotation.models import Sample, Seat, User


def images_in_hand(user: User) -> set[int]:
    """The images that this person is labeling. Any mark on them could give known gold away."""
    seats = Seat.objects.filter(
        user=user,
        status__in=(Seat.Status.HELD, Seat.Status.LAPSED),
        task=Seat.Task.LABEL,
        round__closed_at=None,
    )
    return set(seats.values_list("round__sample", flat=True))


def shows_predictions(sample: Sample, in_hand: set[int]) -> bool:
    return sample.state not in Sample.IN_ROUND and sample.pk not in in_hand
