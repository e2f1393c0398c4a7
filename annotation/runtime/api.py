"""Health and metrics, for load balancers and Prometheus."""

import logging
import os
from collections.abc import Iterator

from django.db.models import Count, Min
from django.http import HttpResponse
from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, inline_serializer
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import require_site_admin
from annotation.api.base import View
from annotation.models import Job, Project, Sample
from annotation.runtime import health, telemetry

logger = logging.getLogger(__name__)

HEALTH = inline_serializer("Health", {name: serializers.BooleanField() for name in health.CHECKS})


class HealthView(View):
    authentication_classes = []
    permission_classes = [AllowAny]

    @extend_schema(responses={200: HEALTH, 503: HEALTH})
    def get(self, request: Request) -> Response:
        """503 without the database or the storage. Without Redis, labeling goes on and jobs wait."""
        problems = {name: check() for name, check in health.CHECKS.items()}
        for problem in filter(None, problems.values()):
            logger.warning("%s", problem)
        status = 503 if problems["database"] or problems["storage"] else 200
        return Response({name: not problem for name, problem in problems.items()}, status=status)


class MetricsView(View):
    @extend_schema(responses={(200, "text/plain"): OpenApiTypes.STR})
    def get(self, request: Request) -> HttpResponse:
        """Prometheus text format. Scrape it with a site admin's token."""
        require_site_admin(self.user)
        shared = telemetry.SHARED_FOLDER in os.environ
        requests = MultiProcessCollector(CollectorRegistry()) if shared else REGISTRY
        return HttpResponse(generate_latest(requests) + generate_latest(WorkGauges()), CONTENT_TYPE_LATEST)


class WorkGauges(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        images = GaugeMetricFamily("platemark_images", "Images by state", labels=["project", "state"])
        slugs = dict(Project.objects.values_list("id", "slug"))
        for project, state, count in Sample.objects.values_list("project", "state").annotate(Count("id")):
            if project in slugs:
                images.add_metric([slugs[project], state], count)
        yield images
        jobs = GaugeMetricFamily("platemark_jobs", "Jobs by status", labels=["kind", "status"])
        for status, kind, count in Job.objects.values_list("status", "kind").annotate(Count("id")):
            jobs.add_metric([kind, status], count)
        yield jobs
        oldest = Job.objects.filter(status=Job.Status.QUEUED).aggregate(at=Min("created_at"))["at"]
        waited = (timezone.now() - oldest).total_seconds() if oldest else 0
        yield GaugeMetricFamily("platemark_job_wait_seconds", "The age of the oldest queued job", waited)
