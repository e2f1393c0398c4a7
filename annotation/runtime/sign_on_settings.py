"""The settings of company sign-on. A wrong or missing one stops the start."""

import re
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from annotation.runtime.environment import PREFIX, setting, switch, url_with

SITE_ADMIN, EVERY_PROJECT = "site_admin", "*"
RULE = re.compile(r"(.+?)\s*=\s*(?:site_admin|([\w-]+|\*)\s*:\s*(annotator|reviewer|admin))")


@dataclass(frozen=True)
class Oidc:
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    scopes: str
    name_claim: str
    groups_claim: str


@dataclass(frozen=True)
class Ldap:
    url: str
    bind_dn: str
    bind_password: str = field(repr=False)
    base: str
    group_base: str
    name_attribute: str
    user_filter: str
    start_tls: bool
    ca_file: str


@dataclass(frozen=True)
class GroupRole:
    group: str
    # Empty for the role of site admin.
    project: str
    role: str


def oidc_settings() -> Oidc | None:
    config = Oidc(
        issuer=setting("OIDC_ISSUER", "", _issuer),
        client_id=setting("OIDC_CLIENT_ID", ""),
        client_secret=setting("OIDC_CLIENT_SECRET", ""),
        scopes=setting("OIDC_SCOPES", ""),
        name_claim=setting("OIDC_NAME_CLAIM", "preferred_username"),
        groups_claim=setting("OIDC_GROUPS_CLAIM", "groups"),
    )
    _all_or_none(
        OIDC_ISSUER=config.issuer, OIDC_CLIENT_ID=config.client_id, OIDC_CLIENT_SECRET=config.client_secret
    )
    return config if config.issuer else None


def ldap_settings() -> Ldap | None:
    base = setting("LDAP_BASE", "")
    config = Ldap(
        url=setting("LDAP_URL", "", url_with("ldaps", "ldap")).lower(),
        bind_dn=setting("LDAP_BIND_DN", ""),
        bind_password=setting("LDAP_BIND_PASSWORD", ""),
        base=base,
        group_base=setting("LDAP_GROUP_BASE", base),
        name_attribute=setting("LDAP_NAME_ATTRIBUTE", "uid"),
        user_filter=setting("LDAP_USER_FILTER", "(objectClass=person)", _bracketed),
        start_tls=setting("LDAP_START_TLS", True, switch),
        ca_file=setting("LDAP_CA_FILE", "", _existing_file),
    )
    _all_or_none(LDAP_URL=config.url, LDAP_BASE=base)
    _all_or_none(LDAP_BIND_DN=config.bind_dn, LDAP_BIND_PASSWORD=config.bind_password)
    if config.url and not find_spec("ldap"):
        raise ImproperlyConfigured(f"{PREFIX}LDAP_URL needs an extra: pip install 'platemark[ldap]'")
    return config if config.url else None


def group_roles(text: str) -> list[GroupRole]:
    """From `it=site_admin; line a=line-a:annotator; quality=*:reviewer`."""
    rules = []
    for part in filter(None, map(str.strip, re.split("[;\n]", text))):
        if not (match := RULE.fullmatch(part)):
            raise ValueError(
                f"{part!r} must be GROUP=site_admin, or GROUP=PROJECT:annotator, reviewer or admin."
            )
        rules.append(GroupRole(match[1], match[2] or "", match[3] or SITE_ADMIN))
    return rules


def _all_or_none(**values: str) -> None:
    if any(values.values()) and (missing := [name for name, value in values.items() if not value]):
        raise ImproperlyConfigured(f"{PREFIX}{missing[0]} must be set too.")


def _issuer(text: str) -> str:
    is_local = urlsplit(text).hostname in ("localhost", "127.0.0.1", "::1")
    return url_with("https", "http" if is_local else "https")(
        text.removesuffix("/.well-known/openid-configuration")
    )


def _bracketed(text: str) -> str:
    return text if text.startswith("(") else f"({text})"


def _existing_file(text: str) -> str:
    if not Path(text).is_file():
        raise ValueError("there is no such file.")
    return text
