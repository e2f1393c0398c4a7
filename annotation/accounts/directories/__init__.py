"""Asking a company's directory who someone is. Nothing here touches the database."""

from typing import TYPE_CHECKING

from django.conf import settings

if TYPE_CHECKING:
    from annotation.accounts.directories.ldap import Directory


def ldap_directory() -> "Directory":
    """python-ldap is an extra, so it is imported only where LDAP is set up."""
    from annotation.accounts.directories.ldap import Directory

    assert settings.LDAP
    return Directory(settings.LDAP)
