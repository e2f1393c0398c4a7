"""A project's learning settings, and which of its models is in use."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import IO, Any
from uuid import uuid4

from django.db import transaction

from annotation.audit import services as audit
from annotation.errors import Conflict
from annotation.files import storage
from annotation.jobs.table import enqueue
from annotation.learning.queries.learning import has_newer_starter, model_job, next_number
from annotation.learning.services import predictions
from annotation.line.services import rules, webhooks
from annotation.models import Action, Job, Learning, Project, TrainedModel, User
from labeling.errors import InputError
from labeling.inspection.limits import Limits

OWN_FILE = "model.safetensors"
MAX_UPLOAD_BYTES = 10**9
MAX_STEPS = 10**7


@transaction.atomic
def configure(
    project: Project, limits: Mapping[str, Any] | None = None, user: User | None = None, **settings: Any
) -> Learning:
    """Change any settings of `Learning`, any limits and any options. `options={}` clears them all."""
    rules_before = {"ignored_rules": list(project.ignored_rules)}
    if limits and "ignored_rules" in limits:
        # First, because the project's lock comes before that of its learning settings.
        rules.ignore_rules(project, Limits(ignored_rules=limits["ignored_rules"]).ignored_rules)
    learning = predictions.lock_learning(project)
    drops_starter = learning.uses_starter and settings.get("uses_starter") is False
    if settings.get("options"):
        settings["options"] = learning.options | settings["options"]
    before = {name: getattr(learning, name) for name in settings}
    for name, value in settings.items():
        setattr(learning, name, value)
    check_preset(project, learning.preset)
    learning.options = project.kind.network.validate_options(learning.options)
    limits_before = asdict(learning.limits) | rules_before
    learning.limit_values = asdict(replace(learning.limits, **limits or {}))
    del learning.limit_values["ignored_rules"]
    active = learning.active
    if drops_starter and active and active.origin == TrainedModel.Origin.STARTER:
        predictions.withdraw(active)
        put_in_use(learning, None, user)
    learning.save()
    audit.record(Action.LEARNING_CHANGED, user, project, before=before, after=settings)
    limits_after = learning.limit_values | {"ignored_rules": list(project.ignored_rules)}
    audit.record(Action.LIMITS_CHANGED, user, project, before=limits_before, after=limits_after)
    if learning.active and "confident_target" in settings:
        predictions.recalibrate(learning.active, learning.confident_target)
    predictions.request_predictions(project)
    return learning


def check_preset(project: Project, preset: str) -> None:
    if preset not in project.kind.presets:
        raise InputError(
            "unknown_preset",
            "Unknown preset {preset!r}; choose from {presets}.",
            preset=preset,
            presets=project.kind.presets,
        )


def upload_model(project: Project, files: Mapping[str, IO[bytes]], user: User | None = None) -> TrainedModel:
    """Take in a Platemark model file or the authors' published files, to be opened and judged by a worker."""
    _refuse_while_busy(project)
    folder = f"uploads/models/{uuid4().hex}"
    stored = [storage.put(f"{folder}/{name}", file) for name, file in _recognised(project, files).items()]
    with transaction.atomic():
        model = add_model(project, TrainedModel.Origin.UPLOADED, user, working_files=stored)
        audit.record(Action.MODEL_UPLOADED, user, project, model.name, after={"files": list(files)})
    return model


@transaction.atomic
def move_to_new_starter(project: Project, user: User | None = None) -> TrainedModel:
    """Put a copy of this version's starter in use. The project's other models stay as they are."""
    predictions.lock_learning(project)
    if not has_newer_starter(project):
        raise Conflict("no_newer_starter", "This project already has the newest starter.")
    return add_model(project, TrainedModel.Origin.STARTER, user, preset=project.kind.presets[0])


def activate(model: TrainedModel, user: User | None = None) -> Job:
    """Put a model in use whatever its scores, once it has been calibrated on today's validation gold."""
    return _assess(model, user, insist=True)


def compare_again(model: TrainedModel, user: User | None = None) -> Job:
    """On today's gold and limits. The model in use stays, whatever comes of it."""
    return _assess(model, user, only_compare=True)


def add_model(
    project: Project, origin: TrainedModel.Origin, user: User | None, **fields: Any
) -> TrainedModel:
    """Number a new model and queue the job that makes it. The caller holds a transaction."""
    learning = predictions.lock_learning(project)
    _refuse_while_busy(project)
    number = next_number(project)
    kind = "train" if origin == TrainedModel.Origin.TRAINED else "assess_model"
    job = enqueue(
        kind, project, {"model": number, "insist": origin == TrainedModel.Origin.STARTER}, user=user
    )
    return project.trained_models.create(
        number=number, origin=origin, job=job, options=learning.options, **fields
    )


def update_model(model: TrainedModel, **fields: Any) -> None:
    for name, value in fields.items():
        setattr(model, name, value)
    model.save(update_fields=list(fields))


def put_in_use(learning: Learning, model: TrainedModel | None, user: User | None) -> None:
    """The caller holds the learning lock."""
    if model != learning.active:
        before, after = ({"model": each and each.name} for each in (learning.active, model))
        audit.record(Action.MODEL_IN_USE_CHANGED, user, learning.project, before=before, after=after)
        webhooks.announce(learning.project, "model.in_use", {"model": model and model.number})
    learning.active, learning.stalled_runs = model, 0
    learning.save(update_fields=["active", "stalled_runs"])


@transaction.atomic
def _assess(model: TrainedModel, user: User | None, **params: bool) -> Job:
    predictions.lock_learning(model.project)
    _refuse_while_busy(model.project)
    model.refresh_from_db(fields=["file", "deleted_at"])
    if model.deleted_at:
        raise Conflict("model_deleted", "{name} is in the trash.", name=model.name)
    if not model.file:
        raise Conflict("model_unfinished", "{name} was never finished.", name=model.name)
    return enqueue("assess_model", model.project, {"model": model.number, **params}, user=user)


def _refuse_while_busy(project: Project) -> None:
    if job := model_job(project):
        raise Conflict(
            "model_busy", "A model is being trained or judged. Wait for it, or cancel it.", job=job.pk
        )


def _recognised(project: Project, files: Mapping[str, IO[bytes]]) -> dict[str, IO[bytes]]:
    """The files, under names of our own."""
    for name, file in files.items():
        if file.seek(0, 2) > MAX_UPLOAD_BYTES:
            raise InputError(
                "model_too_large",
                "{name} is larger than the limit of {most:g} GB.",
                name=name,
                most=MAX_UPLOAD_BYTES / 1e9,
            )
    if [name.lower().endswith(".safetensors") for name in files] == [True]:
        return {OWN_FILE: next(iter(files.values()))}
    published = project.kind.network.published_files
    # By the start of the name, because browsers save a second download as "MDCNeXt (1).pth".
    found = {
        own: file
        for own in published
        for name, file in files.items()
        if name.lower().startswith(own.lower()[:-4])
    }
    if published and len(found) == len(published) == len(files):
        return found
    if published:
        raise InputError(
            "not_model_files",
            "Upload one .safetensors file made by Platemark, or {first} and {second} together.",
            first=published[0],
            second=published[1],
        )
    raise InputError("not_a_model_file", "Upload one .safetensors file made by Platemark.")
