"""Runs inside an installation: small changes and reads that the API does not offer."""

from pathlib import Path

from django.apps import apps
from django.db.models import Count
from django.test import Client

from annotation.files import storage
from annotation.intake.services.ingest import take_in
from annotation.learning.services import learning
from annotation.models import Job, Project, Sample, Seat, User
from annotation.projects.services import projects
from labeling.imaging.sources import walk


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


def take_in_unscreened(folder: str) -> None:
    with walk([Path(folder)]) as entries:
        list(take_in(Project.objects.get(), entries))


def stop_automatic_training(slug: str) -> None:
    learning.configure(Project.objects.get(slug=slug), is_automatic=False)


def prioritise_real_frames() -> None:
    Sample.objects.exclude(name__startswith="sim").update(priority=1)


def count_users() -> int:
    return User.objects.count()


def count_answers() -> int:
    return Seat.objects.filter(task="label", status="answered").count()


def message_codes_of_a_job() -> list[str]:
    job = Job.objects.earliest("id")
    return [job.error.code, job.result[0].code]


def path_of_image(name: str) -> str:
    return str(storage.local_path(Sample.objects.get(name=name).file))


def only_draft() -> dict:
    return Seat.objects.get(draft_version=1).draft


def count_rows(models: list[str]) -> dict[str, int]:
    return {name: apps.get_model("annotation", name)._base_manager.count() for name in models}
