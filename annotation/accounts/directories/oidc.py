"""OpenID Connect, through Authlib: the authorisation code flow, with PKCE."""

import base64
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.django_client import OAuth, OAuthError
from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import salted_hmac
from joserfc.errors import JoseError
from requests import HTTPError, RequestException

from annotation.accounts.directories.identity import TIME_LIMIT_SECONDS, DirectoryUnavailable, Identity
from annotation.runtime.sign_on_settings import Oidc
from labeling.errors import InputError


class UnreadableToken(Exception):
    """It was encrypted with another secret key, as in a restored backup."""


class UnexplainedRefusal(Exception):
    """Some providers name no cause. The person may be gone, or our own client secret may be wrong."""


def begin(request: HttpRequest, callback_url: str) -> HttpResponse:
    """A redirect to the provider's sign-in page."""
    config = _config()
    with _provider() as provider:
        # Most providers give a lasting refresh token only for this scope, and some refuse it as unknown.
        offered = provider.load_server_metadata().get("scopes_supported", [])
        offline = " offline_access" if "offline_access" in offered else ""
        return provider.authorize_redirect(
            request, callback_url, scope=config.scopes or f"openid profile{offline}"
        )


def finish(request: HttpRequest) -> Identity:
    """Who the provider has sent back. Authlib checks the state, the signature, the audience and the nonce."""
    config = _config()
    with _provider() as provider:
        try:
            token = provider.authorize_access_token(request)
        except OAuthError as error:
            raise InputError(
                "sign_on_refused",
                "The sign-in was not completed ({cause}). Try again.",
                cause=str(error.error)[:50],
            ) from error
        if "userinfo" not in token:
            raise DirectoryUnavailable("the provider sent no ID token.")
        claims = dict(token["userinfo"]) | _user_info(provider, token)
    if not claims.get(config.name_claim):
        raise DirectoryUnavailable(
            f"the provider sent no {config.name_claim}; see PLATEMARK_OIDC_NAME_CLAIM."
        )
    groups = _groups(claims) or frozenset()
    subject = f"{config.issuer} {token['userinfo']['sub']}"
    return Identity(subject, str(claims[config.name_claim]), groups, _sealed(token.get("refresh_token")))


def refresh(subject: str, sealed_token: str) -> Identity | None:
    """None if the provider no longer vouches for this person."""
    try:
        refresh_token = _cipher().decrypt(sealed_token).decode()
    except InvalidToken:
        raise UnreadableToken from None
    with _provider() as provider:
        try:
            token = provider.fetch_access_token(grant_type="refresh_token", refresh_token=refresh_token)
        except OAuthError as error:
            if error.error == "invalid_grant":
                return None
            raise
        except HTTPError as error:
            if error.response is not None and error.response.status_code == 400:
                raise UnexplainedRefusal from error
            raise
    claims: dict[str, Any] = {}
    # The old refresh token may be spent, so the new one must be kept whatever happens now.
    with suppress(DirectoryUnavailable), _provider() as provider:
        claims = dict(provider.parse_id_token(token, None) or {}) | _user_info(provider, token)
    # Providers leave out an empty list of groups, but some answer a refresh with no claims at all.
    groups = _groups(claims) or (frozenset() if _config().name_claim in claims else None)
    return Identity(subject, "", groups, _sealed(token.get("refresh_token") or refresh_token))


@contextmanager
def _provider() -> Iterator[Any]:
    try:
        yield _client(_config())
    except (RequestException, AuthlibBaseError, JoseError) as error:
        raise DirectoryUnavailable(repr(error)) from error


@cache
def _client(config: Oidc) -> Any:
    """It keeps the provider's description and keys."""
    return OAuth().register(
        "company",
        client_id=config.client_id,
        client_secret=config.client_secret,
        server_metadata_url=f"{config.issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={"code_challenge_method": "S256", "default_timeout": TIME_LIMIT_SECONDS},
    )


def _config() -> Oidc:
    assert settings.OIDC
    return settings.OIDC


def _user_info(provider: Any, token: Mapping[str, Any]) -> dict[str, Any]:
    """Some providers put names and groups only here."""
    return (
        dict(provider.userinfo(token=token)) if "userinfo_endpoint" in provider.load_server_metadata() else {}
    )


def _groups(claims: Mapping[str, Any]) -> frozenset[str]:
    groups = claims.get(_config().groups_claim) or []
    return frozenset([groups] if isinstance(groups, str) else map(str, groups))


def _sealed(refresh_token: str | None) -> str:
    """Backups hold the database but not the secret key."""
    return _cipher().encrypt(refresh_token.encode()).decode() if refresh_token else ""


def _cipher() -> Fernet:
    return Fernet(base64.urlsafe_b64encode(salted_hmac("refresh tokens", "", algorithm="sha256").digest()))
