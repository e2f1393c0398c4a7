"""A project's learning settings and its models."""

from functools import cache
from importlib import resources
from pathlib import PurePosixPath

from django.db.models import Max

from annotation.files import storage
from annotation.models import Job, Learning, Project, TrainedModel

# The jobs that may change the active model. A project runs one at a time.
MODEL_JOBS = ("train", "assess_model")


def learning_of(project: Project) -> Learning:
    """The project's settings and state, or the defaults if they have never been saved."""
    saved = Learning.objects.select_related("active").filter(project=project).first()
    if saved:
        saved.project = project
    return saved or Learning(project=project, preset=project.kind.presets[0])


def model_job(project: Project) -> Job | None:
    return project.jobs.filter(kind__in=MODEL_JOBS, status__in=Job.ACTIVE).first()


def next_number(project: Project) -> int:
    return int(project.trained_models.aggregate(last=Max("number", default=0))["last"]) + 1


def newest_starter(project: Project) -> TrainedModel | None:
    starters = project.trained_models.filter(origin=TrainedModel.Origin.STARTER, deleted_at=None).exclude(
        file=""
    )
    return starters.order_by("number").last()


def has_newer_starter(project: Project) -> bool:
    """Whether this version ships another starter than the project's own copy."""
    own, shipped = newest_starter(project), project.kind.network.starter
    return bool(own and shipped and PurePosixPath(own.file).stem != _sha256_of_shipped(shipped))


@cache
def _sha256_of_shipped(name: str) -> str:
    with (resources.files("mlworker") / name).open("rb") as file:
        return storage.sha256_of(file)


def current_classes(project: Project) -> dict[str, str]:
    """Key -> name, without the retired ones."""
    return {entry["key"]: entry["name"] for entry in project.classes if not entry.get("retired")}
