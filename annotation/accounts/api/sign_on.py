"""The two pages that a browser passes through when it signs in by OpenID Connect."""

from django.conf import settings
from django.contrib.auth import login
from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request

from annotation.accounts.directories import oidc
from annotation.accounts.services import directory_accounts
from annotation.api.base import View
from annotation.models import User
from labeling.errors import Refusal
from labeling.messages import Message, pack

# Keys of the session. The sign-in page shows the problem once.
DESTINATION, PROBLEM = "sign_on_destination", "sign_on_problem"
BAD_NAME = Message(
    "bad_directory_name", "The name in the company's directory cannot be used as an account name."
)


class DestinationSerializer(serializers.Serializer):
    next = serializers.CharField(max_length=2000, default="/", help_text="The page to open afterwards.")


class SignOnView(View):
    permission_classes = [AllowAny]

    def handle_exception(self, error: Exception) -> HttpResponse:  # type: ignore[override]
        """A person is looking at this reply, so a refusal leads back to the sign-in page."""
        if not isinstance(error, Refusal | ValidationError):
            return super().handle_exception(error)
        self.request.session[PROBLEM] = pack(error.message if isinstance(error, Refusal) else BAD_NAME)
        return HttpResponseRedirect("/")

    def initial(self, request: Request, *arguments: object, **options: object) -> None:
        super().initial(request, *arguments, **options)
        if not settings.OIDC:
            raise Http404


class BeginView(SignOnView):
    @extend_schema(parameters=[DestinationSerializer], responses={302: None})
    def get(self, request: Request) -> HttpResponse:
        """Send a browser to the company's sign-in page."""
        destination = self.query(DestinationSerializer)["next"]
        request.session[DESTINATION] = (
            destination if url_has_allowed_host_and_scheme(destination, None) else "/"
        )
        return oidc.begin(request, request.build_absolute_uri(reverse("sign-on-callback")))


class CallbackView(SignOnView):
    @extend_schema(responses={302: None})
    def get(self, request: Request) -> HttpResponse:
        """Where the provider sends the browser back to. Register this address there."""
        user = directory_accounts.admit(User.SignOn.OIDC, oidc.finish(request))
        destination = request.session.pop(DESTINATION, "/")
        login(request, user)
        return HttpResponseRedirect(destination)
