"""Accounts, their passwords and their API tokens."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth import authenticate
from django.contrib.auth.password_validation import validate_password
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from annotation.errors import Conflict, TooManyAttempts
from annotation.jobs.table import enqueue
from annotation.models import ApiToken, FailedSignIn, Project, User
from annotation.prepared import prepared
from annotation.workflow.services import leases
from labeling.errors import InputError

THROTTLE_WINDOW = timedelta(minutes=10)
MAX_FAILURES_PER_ACCOUNT = 10
# Higher, since a whole factory floor may share one address.
MAX_FAILURES_PER_ADDRESS = 100


def create_user(username: str, password: str, *, is_site_admin: bool = False) -> User:
    user = User(username=_as_stored(username), is_site_admin=is_site_admin)
    user.clean_fields(exclude=["password"])
    _hash_password(user, password)
    try:
        with transaction.atomic():
            user.save()
    except IntegrityError:
        raise InputError(f"There is already an account named {user.username}.") from None
    return user


def user_named(username: str) -> User:
    try:
        return User.objects.get_by_natural_key(_as_stored(username))
    except User.DoesNotExist:
        raise InputError(f"There is no account named {username}.") from None


def setup_code() -> str | None:
    """Until a site admin exists, whoever can read the server's console may create one."""
    if User.objects.filter(is_site_admin=True).exists():
        return None
    return salted_hmac("first admin", "", algorithm="sha256").hexdigest()[:24]


def create_first_admin(code: str, username: str, password: str) -> User:
    expected = setup_code()
    if expected is None:
        raise Conflict("already_set_up", "The first admin has been created. Sign in instead.")
    if not constant_time_compare(code.strip(), expected):
        raise InputError("That is not the set-up code. The server prints it when it starts.")
    return create_user(username, password, is_site_admin=True)


def check_credentials(username: str, password: str, address: str) -> User:
    name, since = _throttled_as(username), timezone.now() - THROTTLE_WINDOW
    FailedSignIn.objects.filter(at__lt=since).delete()
    # Counted before the check, so that guesses sent together cannot all slip under the limit.
    attempt = FailedSignIn.objects.create(username=name, address=address)
    if (
        FailedSignIn.objects.filter(username=name).count() > MAX_FAILURES_PER_ACCOUNT
        or FailedSignIn.objects.filter(address=address).count() > MAX_FAILURES_PER_ADDRESS
    ):
        attempt.delete()
        raise TooManyAttempts(THROTTLE_WINDOW.total_seconds())
    user = authenticate(username=_as_stored(username), password=password)
    if not isinstance(user, User):
        raise InputError("Wrong name or password.")
    FailedSignIn.objects.filter(username=name).delete()
    return user


def change_password(user: User, password: str, *, revoke_tokens: bool = False) -> None:
    """One's own change, which signs other browsers out."""
    _hash_password(user, password)
    with transaction.atomic():
        _lock_unless_signed_out(user)
        _save_password(user)
        if revoke_tokens:
            user.tokens.all().delete()


def update_user(user: User, password: str | None = None, **standing: bool) -> None:
    """Change any of the password, `is_active` and `is_site_admin`.

    A reset of the password and a deactivation both end the account's sign-ins and tokens for good.
    """
    if password is not None:
        _hash_password(user, password)
    with transaction.atomic():
        if standing:
            _set_standing(user, **standing)
        if password is not None:
            _save_password(user)
            _end_access(user)


@transaction.atomic
def create_token(user: User, name: str) -> tuple[ApiToken, str]:
    _lock_unless_signed_out(user)
    secret = f"pm_{secrets.token_urlsafe(32)}"
    return user.tokens.create(name=name, digest=_digest(secret)), secret


def revoke_token(token: ApiToken) -> None:
    token.delete()


def token_owner(secret: str) -> User | None:
    return next(iter(_owners(_digest(secret))), None)


def _hash_password(user: User, password: str) -> None:
    """Slow by design, so call it outside a transaction."""
    validate_password(password, user)
    user.set_password(password)


def _save_password(user: User) -> None:
    user.save(update_fields=["password"])
    FailedSignIn.objects.filter(username=_throttled_as(user.username)).delete()


def _end_access(user: User) -> None:
    user.session_salt = secrets.token_hex(16)
    user.save(update_fields=["session_salt"])
    user.tokens.all().delete()


def _lock_unless_signed_out(user: User) -> None:
    """A request that was let in just before a reset must not make itself a new way in just after it."""
    current = User.objects.select_for_update(no_key=True).get(pk=user.pk)
    if not current.is_active or current.session_salt != user.session_salt:
        raise Conflict("access_ended", "This account has been deactivated, or its password has been reset.")


def _set_standing(user: User, **standing: bool) -> None:
    admins = User.objects.filter(is_site_admin=True, is_active=True)
    if list(admins.select_for_update(no_key=True).order_by("id")) == [user] and not all(standing.values()):
        raise InputError("This is the only site admin. Appoint another first.")
    was_active = user.is_active
    for name, value in standing.items():
        setattr(user, name, value)
    user.save(update_fields=list(standing))
    if not user.is_active:
        leases.revoke(user.seats.all())
    if user.is_active != was_active:
        _end_access(user)
        for project in Project.objects.filter(memberships__user=user).order_by("id"):
            enqueue("review_rounds", project, coalesce=True)


@prepared
def _owners(digest: str) -> QuerySet[User]:
    return User.objects.filter(tokens__digest=digest, is_active=True)


def _as_stored(username: str) -> str:
    """Keyboards differ in how they spell accents and full-width letters."""
    return User.normalize_username(username.strip())


def _throttled_as(username: str) -> str:
    """Normalising can lengthen a name past its column."""
    return _as_stored(username).lower()[:64]


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
