"""Reads about a project's models and the gold that they learn from."""

from django.db.models import Count, Exists, Max, OuterRef, QuerySet

from annotation.models import Job, Label, Learning, Prediction, Project, Sample, TrainedModel

# The jobs that may change the active model. A project runs one at a time.
MODEL_JOBS = ("train", "assess_model")


def learning_of(project: Project) -> Learning:
    """The project's settings and state, or the defaults if they have never been saved."""
    saved = Learning.objects.select_related("active").filter(project=project).first()
    return saved or Learning(project=project, preset=project.kind.presets[0])


def model_job(project: Project) -> Job | None:
    return project.jobs.filter(kind__in=MODEL_JOBS, status__in=Job.ACTIVE).first()


def gold_labels(project: Project) -> QuerySet[Label]:
    return Label.objects.filter(sample__project=project, sample__state=Sample.State.GOLD, superseded_at=None)


def new_gold(project: Project) -> QuerySet[Sample]:
    """Gold made since the last round started, however that round ended."""
    newest = project.trained_models.aggregate(newest=Max("newest_label_id", default=0))["newest"]
    return project.samples.filter(state=Sample.State.GOLD, label_id__gt=newest)


def unseen_gold(project: Project, by: TrainedModel) -> QuerySet[Label]:
    """Gold on images that neither this model nor any that it may descend from has trained on."""
    ancestors = project.trained_models.filter(number__lte=by.number).exclude(file="")
    seen = TrainedModel.labels.through.objects.filter(
        trainedmodel__in=ancestors, label__sample=OuterRef("sample")
    )
    return gold_labels(project).filter(~Exists(seen))


def pool_routes(project: Project) -> dict[str, int]:
    """How the images that wait in the pool would be routed."""
    pool = project.samples.filter(state=Sample.State.POOL)
    # No join: a prediction's row is wide, and the pool may be large.
    confident = pool.filter(prediction__in=Prediction.objects.filter(is_confident=True)).count()
    counts = pool.aggregate(all=Count("id"), predicted=Count("prediction"))
    return {
        "confident": confident,
        "uncertain": counts["predicted"] - confident,
        "unpredicted": counts["all"] - counts["predicted"],
    }


def current_classes(project: Project) -> dict[str, str]:
    """Key -> name, without the retired ones."""
    return {entry["key"]: entry["name"] for entry in project.classes if not entry.get("retired")}
