"""A project's learning settings, and which of its models is in use."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import IO, Any
from uuid import uuid4

from django.db import transaction
from django.db.models import Max

from annotation.errors import Conflict
from annotation.files import storage
from annotation.jobs.table import enqueue
from annotation.learning.queries.learning import model_job
from annotation.learning.services import predictions
from annotation.line.services import rules
from annotation.models import Job, Learning, Project, TrainedModel, User
from labeling.errors import InputError
from labeling.inspection.verdict import Limits
from labeling.kinds.networks import NETWORKS

OWN_FILE = "model.safetensors"
MAX_UPLOAD_BYTES = 10**9
MAX_STEPS = 10**7


@transaction.atomic
def configure(project: Project, limits: Mapping[str, Any] | None = None, **settings: Any) -> Learning:
    """Change any of the settings of `Learning`, and any of the inspection limits."""
    if limits and "ignored_rules" in limits:
        # First, because the project's lock comes before that of its learning settings.
        rules.ignore_rules(project, Limits(ignored_rules=limits["ignored_rules"]).ignored_rules)
    learning = predictions.lock_learning(project)
    drops_starter = learning.uses_starter and settings.get("uses_starter") is False
    for name, value in settings.items():
        setattr(learning, name, value)
    check_preset(project, learning.preset)
    learning.options = NETWORKS[project.kind_name].validate_options(learning.options)
    learning.limit_values = asdict(replace(learning.limits, **limits or {}))
    del learning.limit_values["ignored_rules"]
    active = learning.active
    if drops_starter and active and active.origin == TrainedModel.Origin.STARTER:
        predictions.withdraw(active)
        learning.active = None
    learning.save()
    if learning.active and "confident_target" in settings:
        predictions.recalibrate(learning.active, learning.confident_target)
    predictions.request_predictions(project)
    return learning


def check_preset(project: Project, preset: str) -> None:
    if preset not in project.kind.presets:
        raise InputError(f"Unknown preset {preset!r}; choose from {', '.join(project.kind.presets)}.")


def upload_model(project: Project, files: Mapping[str, IO[bytes]], user: User | None = None) -> TrainedModel:
    """Take in a Platemark model file or the authors' published files, to be opened and judged by a worker."""
    _refuse_while_busy(project)
    folder = f"uploads/models/{uuid4().hex}"
    stored = [storage.put(f"{folder}/{name}", file) for name, file in _recognised(project, files).items()]
    with transaction.atomic():
        return add_model(project, TrainedModel.Origin.UPLOADED, "assess_model", user, working_files=stored)


@transaction.atomic
def activate(model: TrainedModel, user: User | None = None) -> Job:
    """Put a model in use whatever its scores, once it has been calibrated on today's validation gold."""
    predictions.lock_learning(model.project)
    _refuse_while_busy(model.project)
    if not model.file:
        raise Conflict("model_unfinished", f"{model.name} was never finished.")
    return enqueue("assess_model", model.project, {"model": model.number, "insist": True}, user=user)


def add_model(
    project: Project, origin: TrainedModel.Origin, job_kind: str, user: User | None, **fields: Any
) -> TrainedModel:
    """Number a new model and queue the job that makes it. The caller holds a transaction."""
    learning = predictions.lock_learning(project)
    _refuse_while_busy(project)
    number = project.trained_models.aggregate(last=Max("number", default=0))["last"] + 1
    job = enqueue(job_kind, project, {"model": number}, user=user)
    return project.trained_models.create(
        number=number, origin=origin, job=job, options=learning.options, **fields
    )


def _refuse_while_busy(project: Project) -> None:
    if job := model_job(project):
        raise Conflict(
            "model_busy", "A model is being trained or judged. Wait for it, or cancel it.", job=job.pk
        )


def _recognised(project: Project, files: Mapping[str, IO[bytes]]) -> dict[str, IO[bytes]]:
    """The files, under names of our own."""
    for name, file in files.items():
        if file.seek(0, 2) > MAX_UPLOAD_BYTES:
            raise InputError(f"{name} is larger than the limit of {MAX_UPLOAD_BYTES / 1e9:g} GB.")
    if [name.lower().endswith(".safetensors") for name in files] == [True]:
        return {OWN_FILE: next(iter(files.values()))}
    published = NETWORKS[project.kind_name].published_files
    # By the start of the name, because browsers save a second download as "MDCNeXt (1).pth".
    found = {
        own: file
        for own in published
        for name, file in files.items()
        if name.lower().startswith(own.lower()[:-4])
    }
    if published and len(found) == len(published) == len(files):
        return found
    either = f", or {' and '.join(published)} together" if published else ""
    raise InputError(f"Upload one .safetensors file made by Platemark{either}.")
