"""A line's settings, its products, and the model that its stations run."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from django.db import transaction

from annotation.audit import services as audit
from annotation.errors import Conflict
from annotation.line.queries.setups import served_model
from annotation.line.services import station_files, webhooks
from annotation.models import Action, Line, Product, Project, TrainedModel, User
from labeling.errors import InputError
from labeling.inspection.limits import Limits

MAX_PRODUCTS = 200


def lock(project: Project) -> Line:
    """The caller holds a transaction, and takes no lock of the project's or of a sample after this one."""
    return Line.objects.select_for_update().get_or_create(project=project)[0]


@transaction.atomic
def configure(project: Project, user: User | None = None, **settings: Any) -> Line:
    line = lock(project)
    before = {name: getattr(line, name) for name in settings}
    for name, value in settings.items():
        setattr(line, name, value)
    line.shifts, line.views = sorted(set(line.shifts)), list(dict.fromkeys(line.views))
    line.save()
    audit.record(Action.LINE_CHANGED, user, project, before=before, after=settings)
    return line


@transaction.atomic
def save_product(
    product: Product, user: User | None = None, limits: Mapping[str, Any] | None = None, **names: str
) -> Product:
    """Add or change a product. Of a product that exists, only what is given changes."""
    project = product.project
    lock(project)
    others = project.products.exclude(pk=product.pk)
    if product.pk:
        product.refresh_from_db()
    elif others.count() >= MAX_PRODUCTS:
        raise InputError("too_many_products", "A project holds at most {most} products.", most=MAX_PRODUCTS)
    before = _described(product) if product.pk else {}
    product.name = names.get("name", product.name)
    product.name_contains = names.get("name_contains", product.name_contains)
    for other in others:
        if other.name.casefold() == product.name.casefold():
            raise Conflict("product_exists", "There is a product named {name} already.", name=other.name)
        if product.name_contains and other.name_contains.casefold() == product.name_contains.casefold():
            raise Conflict("product_ambiguous", "{name} is already found by that text.", name=other.name)
    product.limit_values = asdict(replace(Limits(**product.limit_values), **limits or {}))
    del product.limit_values["ignored_rules"]
    product.save()
    audit.record(Action.LIMITS_CHANGED, user, project, product.name, before=before, after=_described(product))
    return product


@transaction.atomic
def remove_product(product: Product, user: User | None = None) -> None:
    """Its inspections keep its name and the limits that they were judged with."""
    audit.record(
        Action.LIMITS_CHANGED, user, product.project, product.name, before=_described(product), after={}
    )
    product.delete()


def _described(product: Product) -> dict[str, Any]:
    return {"name": product.name, "name_contains": product.name_contains, **product.limit_values}


@transaction.atomic
def publish(project: Project, model: TrainedModel | None, user: User | None = None) -> None:
    """Have the stations run this model, once its file for them is ready. None is the starter."""
    line = lock(project)
    if model:
        station_files.request(model, user)
    if model == line.published:
        return
    before = {"model": line.published and line.published.number}
    line.previous, line.published = served_model(line), model
    line.save()
    after = {"model": model and model.number}
    audit.record(
        Action.MODEL_PUBLISHED, user, project, model.name if model else "", before=before, after=after
    )
    webhooks.announce(project, "model.published", after)
