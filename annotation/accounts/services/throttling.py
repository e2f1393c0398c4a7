"""Limits on guessing passwords."""

from datetime import timedelta

from django.utils import timezone

from annotation.errors import TooManyAttempts
from annotation.models import FailedSignIn, User

WINDOW = timedelta(minutes=10)
MAX_FAILURES_PER_ACCOUNT = 10
# Higher, since a whole factory floor may share one address.
MAX_FAILURES_PER_ADDRESS = 100


def count_attempt(username: str, address: str) -> FailedSignIn:
    """It counts as a failure before it is checked, so that guesses sent together cannot all slip through."""
    name = _key(username)
    FailedSignIn.objects.filter(at__lt=timezone.now() - WINDOW).delete()
    attempt = FailedSignIn.objects.create(username=name, address=address)
    if (
        FailedSignIn.objects.filter(username=name).count() > MAX_FAILURES_PER_ACCOUNT
        or FailedSignIn.objects.filter(address=address).count() > MAX_FAILURES_PER_ADDRESS
    ):
        attempt.delete()
        raise TooManyAttempts(WINDOW.total_seconds())
    return attempt


def forget_failures(username: str) -> None:
    FailedSignIn.objects.filter(username=_key(username)).delete()


def _key(username: str) -> str:
    """Normalising can lengthen a name past its column."""
    return User.normalize_username(username).lower()[:64]
