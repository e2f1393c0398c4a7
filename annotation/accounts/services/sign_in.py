"""Checking a name and a password: against the local accounts, and then against LDAP."""

from django.conf import settings
from django.contrib.auth import authenticate

from annotation.accounts.directories import ldap_directory
from annotation.accounts.directories.identity import DirectoryUnavailable
from annotation.accounts.services import directory_accounts, throttling
from annotation.models import User
from labeling.errors import InputError


def check_credentials(username: str, password: str, address: str) -> User:
    attempt = throttling.count_attempt(username, address)
    try:
        user = authenticate(username=username, password=password) or _from_ldap(username, password)
    except DirectoryUnavailable:
        # Nothing was guessed, unless the name is a local account's.
        if not User.objects.named(username).filter(sign_on=User.SignOn.LOCAL).exists():
            attempt.delete()
            raise
        user = None
    if not isinstance(user, User):
        raise InputError("wrong_password", "Wrong name or password.")
    throttling.forget_failures(username)
    return user


def _from_ldap(username: str, password: str) -> User | None:
    if settings.LDAP and (identity := ldap_directory().sign_in(User.normalize_username(username), password)):
        return directory_accounts.admit(User.SignOn.LDAP, identity)
    return None
