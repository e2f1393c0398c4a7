from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.db.models.functions import Lower
from django.db.models.lookups import Exact
from django.utils import timezone


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.named(username or "").get()

    def named(self, username: str) -> "models.QuerySet[User]":
        return self.filter(Exact(Lower("username"), Lower(models.Value(User.normalize_username(username)))))


class User(AbstractBaseUser):
    """Accounts are deactivated, never deleted: gold keeps its provenance."""

    class SignOn(models.TextChoices):
        LOCAL = "local"
        LDAP = "ldap"
        OIDC = "oidc"

    username = models.CharField(max_length=64, unique=True, validators=[UnicodeUsernameValidator()])
    is_active = models.BooleanField(default=True)
    # Manages accounts, creates projects and is an admin of every one.
    is_site_admin = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    # Replaced to sign the account out everywhere, for good.
    session_salt = models.CharField(max_length=32, blank=True, default="")
    sign_on = models.CharField(max_length=5, choices=SignOn, default=SignOn.LOCAL)
    # A directory account has access only for as long as its directory keeps vouching for it.
    confirmed_until = models.DateTimeField(null=True, blank=True)

    objects = UserManager()

    USERNAME_FIELD = "username"

    class Meta:
        constraints = [models.UniqueConstraint(Lower("username"), name="one_account_per_name")]

    @classmethod
    def normalize_username(cls, username: str) -> str:
        """Keyboards differ in how they spell accents and full-width letters."""
        return super().normalize_username(username.strip())

    @property
    def is_unconfirmed(self) -> bool:
        return self.confirmed_until is not None and self.confirmed_until < timezone.now()

    def get_session_auth_hash(self) -> str:
        """Django ends a sign-in once this differs from what it was at the start."""
        return "" if self.is_unconfirmed else super().get_session_auth_hash() + self.session_salt


class DirectoryLink(models.Model):
    """What ties an account to a person in the company's directory."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="+")
    subject = models.TextField(unique=True)
    # Encrypted. With it, an OpenID Connect provider can be asked about the person again.
    refresh_token = models.TextField(blank=True)
    checked_at = models.DateTimeField(default=timezone.now)
    # The directory deactivated the account, and not an admin, so the directory may also bring it back.
    was_removed = models.BooleanField(default=False)
    # What groups gave, and may therefore take away. The roles are by project id.
    gave_site_admin = models.BooleanField(default=False)
    given_roles = models.JSONField(default=dict)


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    # SHA-256 of the secret, which is shown once and never stored.
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)


class FailedSignIn(models.Model):
    """In the database, so that throttling holds across processes and restarts."""

    username = models.CharField(max_length=64)
    address = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now, db_index=True)
