"""Background jobs."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_job, access_project
from annotation.api.base import View
from annotation.jobs import table
from annotation.models import Job, Role

RECENT_JOBS = 50


class JobSerializer(serializers.ModelSerializer):
    class Meta:
        model = Job
        fields = [
            "id", "kind", "status", "done", "total", "message", "result", "error",
            "created_at", "started_at", "finished_at",
        ]  # fmt: skip
        read_only_fields = fields


class JobFilterSerializer(serializers.Serializer):
    kind = serializers.CharField(required=False, help_text="One kind, or several with commas between.")
    active = serializers.BooleanField(default=False, help_text="Only those queued or running.")


class JobsView(View):
    @extend_schema(parameters=[JobFilterSerializer], responses=JobSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The latest jobs, newest first."""
        jobs = access_project(self.user, slug, Role.ADMIN).jobs.order_by("-id")
        wanted = self.query(JobFilterSerializer)
        if "kind" in wanted:
            jobs = jobs.filter(kind__in=wanted["kind"].split(","))
        if wanted["active"]:
            jobs = jobs.filter(status__in=Job.ACTIVE)
        return Response(JobSerializer(jobs[:RECENT_JOBS], many=True).data)


class JobView(View):
    @extend_schema(responses=JobSerializer)
    def get(self, request: Request, job_id: int) -> Response:
        return Response(JobSerializer(access_job(self.user, job_id)).data)


class CancelJobView(View):
    @extend_schema(request=None, responses=JobSerializer)
    def post(self, request: Request, job_id: int) -> Response:
        job = access_job(self.user, job_id)
        table.cancel(job)
        job.refresh_from_db()
        return Response(JobSerializer(job).data)
