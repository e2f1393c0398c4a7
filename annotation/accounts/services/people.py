"""Accounts, their passwords and their API tokens. `by` is whoever acts, for the audit log."""

import hashlib
import secrets

from django.contrib.auth.password_validation import validate_password
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils.crypto import constant_time_compare, salted_hmac

from annotation.accounts.services import throttling
from annotation.audit import services as audit
from annotation.errors import Conflict
from annotation.jobs.table import enqueue
from annotation.models import Action, ApiToken, Project, User
from annotation.workflow.services import leases
from labeling.errors import InputError


def create_user(username: str, password: str, *, is_site_admin: bool = False, by: User | None = None) -> User:
    user = User(username=User.normalize_username(username), is_site_admin=is_site_admin)
    _hash_password(user, password)
    return add_user(user, by)


@transaction.atomic
def add_user(user: User, by: User | None = None) -> User:
    _save_under_own_name(user)
    values = {"is_site_admin": user.is_site_admin, "sign_on": user.sign_on}
    audit.record(Action.ACCOUNT_CREATED, by, subject=user.username, after=values)
    return user


def user_named(username: str) -> User:
    try:
        return User.objects.get_by_natural_key(username)
    except User.DoesNotExist:
        raise InputError("unknown_account", "There is no account named {name}.", name=username) from None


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
        raise InputError(
            "wrong_setup_code", "That is not the set-up code. The server prints it when it starts."
        )
    return create_user(username, password, is_site_admin=True)


def change_password(user: User, password: str, *, revoke_tokens: bool = False) -> None:
    """One's own change, which signs other browsers out."""
    _hash_password(user, password)
    with transaction.atomic():
        _lock_unless_signed_out(user)
        user.save(update_fields=["password"])
        audit.record(Action.PASSWORD_CHANGED, user, subject=user.username)
        for token in user.tokens.all() if revoke_tokens else ():
            revoke_token(token, user)


def update_user(user: User, password: str | None = None, by: User | None = None, **fields: object) -> None:
    """Change any of the password, `username`, `is_active` and `is_site_admin`.

    A reset of the password and a deactivation both end the account's sign-ins and tokens for good.
    """
    if password is not None:
        _hash_password(user, password)
    with transaction.atomic():
        if False in (fields.get("is_active"), fields.get("is_site_admin")):
            _keep_a_site_admin(user)
        set_fields(user, by, **fields)
        if password is not None:
            user.save(update_fields=["password"])
            throttling.forget_failures(user.username)
            audit.record(Action.PASSWORD_RESET, by, subject=user.username)
            end_access(user, by)


def set_fields(user: User, by: User | None, **fields: object) -> None:
    """The caller holds a transaction."""
    current = _locked().get(pk=user.pk)
    before = {name: getattr(current, name) for name in fields}
    for name, value in fields.items():
        setattr(user, name, value)
    _save_under_own_name(user, list(fields))
    audit.record(Action.ACCOUNT_CHANGED, by, subject=user.username, before=before, after=fields)
    if fields.get("is_active", current.is_active) != current.is_active:
        end_access(user, by)
        leases.revoke(user.seats.all())
        for project in Project.objects.filter(memberships__user=user).order_by("id"):
            enqueue("review_rounds", project, coalesce=True)


def end_access(user: User, by: User | None = None) -> None:
    """End the account's sign-ins and tokens for good. The caller holds a transaction."""
    user.session_salt = secrets.token_hex(16)
    user.save(update_fields=["session_salt"])
    for token in user.tokens.all():
        revoke_token(token, by)


@transaction.atomic
def create_token(user: User, name: str, by: User | None = None) -> tuple[ApiToken, str]:
    _lock_unless_signed_out(user)
    secret = f"pm_{secrets.token_urlsafe(32)}"
    audit.record(Action.TOKEN_CREATED, by, subject=user.username, after={"token": name})
    return user.tokens.create(name=name, digest=_digest(secret)), secret


@transaction.atomic
def revoke_token(token: ApiToken, by: User | None = None) -> None:
    audit.record(Action.TOKEN_REVOKED, by, subject=token.user.username, before={"token": token.name})
    token.delete()


def token_owner(secret: str) -> User | None:
    owner = User.objects.filter(tokens__digest=_digest(secret), is_active=True).first()
    return None if owner is None or owner.is_unconfirmed else owner


def require_local(user: User) -> None:
    if user.sign_on != User.SignOn.LOCAL:
        raise InputError(
            "directory_account",
            "{name} signs in with the company's directory, so the password is changed there.",
            name=user.username,
        )


def _hash_password(user: User, password: str) -> None:
    """Slow by design, so call it outside a transaction."""
    require_local(user)
    validate_password(password, user)
    user.set_password(password)


def _save_under_own_name(user: User, fields: list[str] | None = None) -> None:
    user.username = User.normalize_username(user.username)
    user.clean_fields(exclude=["password"])
    try:
        with transaction.atomic():
            user.save(update_fields=fields)
    except IntegrityError:
        raise InputError(
            "account_exists", "There is already an account named {name}.", name=user.username
        ) from None


def _lock_unless_signed_out(user: User) -> None:
    """A request that was let in just before a reset must not make itself a new way in just after it."""
    current = _locked().get(pk=user.pk)
    if not current.is_active or current.session_salt != user.session_salt:
        raise Conflict("access_ended", "This account has been deactivated, or its password has been reset.")


def _keep_a_site_admin(leaving: User) -> None:
    if list(_locked().filter(is_site_admin=True, is_active=True).order_by("id")) == [leaving]:
        raise InputError("only_site_admin", "This is the only site admin. Appoint another first.")


def _locked() -> QuerySet[User]:
    return User.objects.select_for_update(no_key=True)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
