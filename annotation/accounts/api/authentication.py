from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from annotation.accounts.services.people import token_owner
from annotation.models import User
from labeling.messages import phrase


class TokenAuthentication(BaseAuthentication):
    """`Authorization: Bearer TOKEN`."""

    def authenticate(self, request: Request) -> tuple[User, None] | None:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() not in ("bearer", "token"):
            return None
        if user := token_owner(secret.strip()):
            return user, None
        raise AuthenticationFailed(phrase("This token is unknown or has been revoked."))

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"
