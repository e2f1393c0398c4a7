"""The model and the settings that a project's images are inspected with, in the app and at its stations."""

from dataclasses import replace

from django.db.models import OuterRef, QuerySet, Subquery

from annotation.errors import Conflict
from annotation.files import storage
from annotation.learning.queries.learning import current_classes, learning_of
from annotation.models import Inspection, Line, Project, Station, TrainedModel
from labeling.inspection.limits import Product, Setup


def line_of(project: Project) -> Line:
    """The project's line, or the defaults if it has never been saved."""
    saved = Line.objects.select_related("published", "previous").filter(project=project).first()
    return saved or Line(project=project)


def served_model(line: Line) -> TrainedModel | None:
    """Stations stay with the model before until the published one's file is ready for them."""
    if line.published is None:
        return None
    return next((model for model in (line.published, line.previous) if model and model.station_file), None)


def setup_with(project: Project, model: TrainedModel | None) -> Setup:
    """Everything but the model's weights."""
    products = tuple(
        Product(product.name, product.name_contains, product.limits)
        for product in project.products.order_by("name")
    )
    setup = Setup(
        project.kind_name, learning_of(project).limits, classes=current_classes(project), products=products
    )
    if model is None:
        return setup
    return replace(
        setup,
        options=model.options,
        threshold=model.threshold,
        model_name=model.name,
        has_skill=model.has_skill,
    )


def setup_for(project: Project) -> Setup:
    """The project's limits with its active model, or else the starter."""
    if model := learning_of(project).active:
        return replace(setup_with(project, model), weights=storage.local_path(model.file))
    if not project.kind.network.has_starter:
        raise Conflict("no_model", "{name} has no model yet. Train one first.", name=project.name)
    return setup_with(project, None)


def stations_of(project: Project) -> QuerySet[Station]:
    """With `newest_model`, the name of the model that judged each one's newest result."""
    newest = (
        Inspection.objects.filter(station=OuterRef("pk")).order_by("-time", "-id").values("criteria__model")
    )
    return project.stations.annotate(newest_model=Subquery(newest[:1])).order_by("name")
