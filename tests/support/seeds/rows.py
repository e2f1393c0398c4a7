"""Runs inside an installation: small changes and reads that the API does not offer."""

from django.db.models import Count
from django.test import Client

from annotation.learning.services import learning
from annotation.models import Job, Project, Sample, Seat, User
from annotation.projects.services import projects


def create_project_without_learning(slug: str) -> None:
    learning.configure(projects.create_project(slug), uses_starter=False, is_automatic=False)


def add_images_without_files(slug: str, count: int) -> None:
    alike = {"project": Project.objects.get(slug=slug), "width": 200, "height": 300, "state": "pool"}
    Sample.objects.bulk_create(Sample(name=str(n), sha256=str(n), **alike) for n in range(count))


def age_jobs() -> None:
    Job.objects.update(seen_at="2000-01-01T00:00Z", message="")


def answered_seats() -> list[int]:
    return list(Seat.objects.filter(status="answered").values_list("id", flat=True))


def answers_per_round() -> list[int]:
    answers = Seat.objects.filter(task="label", status="answered").values("round")
    return [row["count"] for row in answers.annotate(count=Count("id"))]


def session_cookie(username: str) -> str:
    client = Client()
    client.force_login(User.objects.get(username=username))
    return client.cookies.output([], header="").partition(";")[0].strip()
