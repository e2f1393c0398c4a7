"""The gold that models learn from and are judged by."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Exists, Max, OuterRef, QuerySet

from annotation.bulk import batched
from annotation.learning.queries.learning import current_classes
from annotation.models import Label, Project, Round, Sample, Seat, TrainedModel
from annotation.quality.queries.tags import tags_of
from labeling.evaluation.holdout import Gold
from labeling.shapes import Shapes, from_json
from labeling.workflow.decision import Route


def gold_labels(project: Project) -> QuerySet[Label]:
    return Label.objects.filter(sample__project=project, sample__state=Sample.State.GOLD, superseded_at=None)


def new_gold(project: Project) -> QuerySet[Sample]:
    """Gold made since the last training run started, however that run ended."""
    newest = project.trained_models.aggregate(newest=Max("newest_label_id", default=0))["newest"]
    return project.samples.filter(state=Sample.State.GOLD, label_id__gt=newest)


def unseen_gold(project: Project, *by: TrainedModel) -> QuerySet[Label]:
    """Gold on images that neither these models nor any that they may descend from have trained on."""
    ancestors = project.trained_models.filter(number__lte=max(model.number for model in by))
    # A purged model has no file either, but its successors have seen what it saw.
    ancestors = ancestors.exclude(file="", deleted_at=None)
    seen = TrainedModel.labels.through.objects.filter(
        trainedmodel__in=ancestors, label__sample=OuterRef("sample")
    )
    return gold_labels(project).filter(~Exists(seen))


def shapes_of(label: Label, classes: Sequence[str]) -> Shapes:
    return from_json({key: rows for key, rows in label.shapes.items() if key in classes})


def gold_by_sample(project: Project, labels: QuerySet[Label]) -> dict[Sample, Gold]:
    listed = list(labels.select_related("sample").order_by("sample_id"))
    ids, classes = [label.sample_id for label in listed], list(current_classes(project))
    tags, suggested = tags_of(ids), _suggested_marks(ids)
    return {
        label.sample: Gold(
            label.pk,
            label.sample_id,
            label.sample.name,
            label.sample.width,
            label.sample.height,
            shapes_of(label, classes),
            label.attributes,
            [str(tag) for tag in tags[label.sample_id]],
            suggested[label.sample_id],
        )
        for label in listed
    }


def _suggested_marks(sample_ids: Sequence[int]) -> dict[int, list[Shapes]]:
    """For each sample, the pre-labels that people saw, and the marks that they asked a model for."""
    suggested = defaultdict(list)
    for batch in batched(sample_ids):
        shown = Round.objects.filter(sample__in=batch, reference=None).exclude(route=Route.BLIND)
        for sample, shapes in shown.exclude(prediction=None).values_list("sample", "prediction__shapes"):
            suggested[sample].append(from_json(shapes))
        answers = Seat.objects.filter(round__in=shown, status=Seat.Status.ANSWERED).exclude(assists={})
        for sample, shapes, assists in answers.values_list("round__sample", "shapes", "assists"):
            shapes = shapes or {}
            asked = {
                key: [row for row, assist in zip(shapes.get(key, ()), own, strict=False) if assist == "model"]
                for key, own in assists.items()
            }
            if marks := from_json(asked):
                suggested[sample].append(marks)
    return suggested
