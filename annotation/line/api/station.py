"""What a station may do with its token: learn its model and limits, and hand in results and frames."""

from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.contrib.auth.models import AnonymousUser
from django.http import FileResponse, Http404, HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.parsers import MultiPartParser
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import View
from annotation.api.fields import NumberField
from annotation.files import storage
from annotation.line.api.fields import (
    ClippedField,
    FrameUploadSerializer,
    LimitsSerializer,
    RecordSerializer,
)
from annotation.line.queries.setups import line_of, served_model, setup_with
from annotation.line.services import picks, recording, stations
from annotation.line.services.inspection import turn
from annotation.models import Station
from labeling.errors import InputError
from labeling.inspection.limits import Limits
from labeling.inspection.reasons import RECHECK, VERDICTS
from labeling.messages import phrase

MAX_RESULTS = 500
LARGEST = 10**6


class StationAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[AnonymousUser, Station]:
        station = stations.station_with(request.headers.get("Authorization", "").partition(" ")[2].strip())
        if station is None:
            raise AuthenticationFailed(phrase("This needs a station's token that has not been revoked."))
        stations.note_seen(station)
        return AnonymousUser(), station

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class StationScheme(OpenApiAuthenticationExtension):
    target_class = StationAuthentication
    name = "stationToken"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class IsStation(BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        return isinstance(request.auth, Station)


class StationsOwnView(View):
    authentication_classes = [StationAuthentication]
    permission_classes = [IsStation]

    @property
    def station(self) -> Station:
        assert isinstance(self.request.auth, Station)
        return self.request.auth


class StationModelSerializer(serializers.Serializer):
    number = serializers.IntegerField()
    sha256 = serializers.CharField()


class StationSetupSerializer(serializers.Serializer):
    name = serializers.CharField()
    project = serializers.CharField()
    model = StationModelSerializer(allow_null=True, help_text="Null is the station's own starter.")
    setup = serializers.DictField(help_text="The limits, products, classes and threshold to inspect with.")
    keep_share = serializers.FloatField(help_text="Of OK and NG frames, to keep and offer for labeling.")


class SetupView(StationsOwnView):
    @extend_schema(responses=StationSetupSerializer)
    def get(self, request: Request) -> Response:
        """The model and the settings that this station should inspect with now."""
        project = self.station.project
        line = line_of(project)
        model = served_model(line)
        setup = asdict(setup_with(project, model))
        del setup["weights"]
        return Response(
            {
                "name": self.station.name,
                "project": project.slug,
                "model": model and {"number": model.number, "sha256": storage.hash_in(model.station_file)},
                "setup": setup,
                "keep_share": line.random_share if line.daily_cap else 0.0,
            }
        )


class ModelView(StationsOwnView):
    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request) -> HttpResponseBase:
        """The published model, as a station's file."""
        if not (model := served_model(line_of(self.station.project))):
            raise Http404
        return FileResponse(storage.open_stored(model.station_file), content_type="application/zip")


def _count() -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=LARGEST, required=False)


class StationResultSerializer(RecordSerializer):
    """A row of `predict`, with what identifies it. Its other fields are passed over."""

    id = serializers.UUIDField(help_text="A result with an id that is known is not stored again.")
    time = serializers.DateTimeField(required=False)
    file = ClippedField(500)
    page = serializers.IntegerField(min_value=1, max_value=LARGEST, required=False)
    verdict = serializers.ChoiceField(VERDICTS, required=False)
    error = ClippedField(500, required=False, help_text="In place of a verdict. It is recorded as RECHECK.")
    codes = serializers.ListField(child=serializers.SlugField(max_length=40), max_length=30, required=False)
    uncertainty = NumberField(min_value=0, max_value=1, required=False)
    anode_count, cathode_count, defect_count = _count(), _count(), _count()
    overhangs_px = serializers.ListField(
        child=serializers.ListField(
            child=NumberField(min_value=-LARGEST, max_value=LARGEST, allow_null=True), max_length=2
        ),
        max_length=2000,
        required=False,
    )
    model = ClippedField(200, required=False)
    limits = LimitsSerializer(required=False)
    has_frame = serializers.BooleanField(default=False, help_text="The station has kept the frame.")

    def validate(self, result: dict[str, Any]) -> dict[str, Any]:
        Limits(**result.get("limits", {}))
        if "time" in result and result["time"].year < 1970:
            raise InputError("bad_time", "The time is before 1970.")
        if "error" in result:
            return result | {"verdict": RECHECK, "codes": ["unreadable"]}
        if "verdict" not in result:
            raise InputError("no_verdict", "A result needs a verdict or an error.")
        return result


class StationResultsSerializer(serializers.Serializer):
    results = StationResultSerializer(many=True)


class ResultListSerializer(serializers.Serializer):
    results = serializers.ListField(child=serializers.DictField(), max_length=MAX_RESULTS)


class RefusedResultSerializer(serializers.Serializer):
    id = serializers.CharField()
    detail = serializers.CharField()


class ReceivedResultsSerializer(serializers.Serializer):
    wanted_frames = serializers.ListField(child=serializers.UUIDField())
    refused = RefusedResultSerializer(many=True)


class ResultsView(StationsOwnView):
    @extend_schema(request=StationResultsSerializer, responses=ReceivedResultsSerializer)
    def post(self, request: Request) -> Response:
        """Store up to 500 results. One that is faulty is refused alone, and holds up no other."""
        checker, taken, refused = StationResultSerializer(), [], []
        for result in self.body(ResultListSerializer)["results"]:
            try:
                taken.append(checker.run_validation(result))
            except serializers.ValidationError as error:
                faulty = phrase("These fields are faulty: {names}.", names=list(error.detail))
                refused.append({"id": str(result.get("id")), "detail": faulty})
            except InputError as error:
                refused.append({"id": str(result.get("id")), "detail": error.message})
        wanted = recording.record(self.station.project, self.station, taken)
        return Response({"wanted_frames": wanted, "refused": refused})


class FrameView(StationsOwnView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=FrameUploadSerializer, responses={204: None})
    def put(self, request: Request, result_id: UUID) -> Response:
        """Hand in a frame that was wanted."""
        project = self.station.project
        pick = get_object_or_404(
            project.picked_frames,
            inspection__project=project,
            inspection__key=result_id,
            inspection__station=self.station,
        )
        with turn():
            picks.take_frame(pick, self.body(FrameUploadSerializer)["file"])
        return Response(status=204)
