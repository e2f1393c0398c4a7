from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.db.models.functions import Lower
from django.db.models.lookups import Exact
from django.utils import timezone


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(Exact(Lower("username"), Lower(models.Value(username))))


class User(AbstractBaseUser):
    """Accounts are deactivated, never deleted: gold keeps its provenance."""

    username = models.CharField(max_length=64, unique=True, validators=[UnicodeUsernameValidator()])
    is_active = models.BooleanField(default=True)
    # Manages accounts, creates projects and is an admin of every one.
    is_site_admin = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    # Replaced to sign the account out everywhere, for good.
    session_salt = models.CharField(max_length=32, blank=True, default="")

    objects = UserManager()

    USERNAME_FIELD = "username"

    class Meta:
        constraints = [models.UniqueConstraint(Lower("username"), name="one_account_per_name")]

    def get_session_auth_hash(self) -> str:
        return super().get_session_auth_hash() + self.session_salt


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
