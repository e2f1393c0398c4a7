"""A project of made-up labels, 100 points each, whose images share one stored file."""

import io
from collections.abc import Iterator

import numpy as np

from labeling.formats.images import png
from labeling.shapes import Shapes, to_json

WIDTH, HEIGHT = 800, 1100


def made_up_shapes(count: int, anodes: int = 51, cathodes: int = 49) -> Iterator[Shapes]:
    rng = np.random.default_rng(0)
    rows = {"anode": (500, 40, anodes), "cathode": (440, 50, cathodes)}
    even = {key: np.stack([np.full(n, x), top + 20 * np.arange(n)], 1) for key, (x, top, n) in rows.items()}
    for _ in range(count):
        yield {key: (points + rng.uniform(-2, 2, points.shape)).round(3) for key, points in even.items()}


def seed(slug: str, count: int, as_gold: bool) -> None:
    """Runs inside the installation."""
    from django.db import transaction
    from django.db.models import OuterRef, Subquery

    from annotation.bulk import batched
    from annotation.files import storage
    from annotation.learning.services import learning
    from annotation.models import Label, Sample
    from annotation.projects.services import projects

    project = projects.create_project(slug)
    learning.configure(project, uses_starter=False, is_automatic=False)
    pixels = (np.arange(HEIGHT)[:, None] % 20 * 8 + np.arange(WIDTH) // 10).astype(np.uint8)
    file = storage.put("images/benchmark.png", io.BytesIO(png(pixels)))
    common = {"project": project, "file": file, "width": WIDTH, "height": HEIGHT}
    shapes = made_up_shapes(count)
    with transaction.atomic():
        for numbers in batched(range(count)):
            samples = Sample.objects.bulk_create(
                Sample(
                    name=f"cell_{n}.png", sha256=f"{n:064x}", state="gold" if as_gold else "pool", **common
                )
                for n in numbers
            )
            Label.objects.bulk_create(
                Label(sample=sample, shapes=to_json(next(shapes)), attributes=["clear"], source="import")
                for sample in samples * as_gold
            )
        project.samples.update(label=Subquery(Label.objects.filter(sample=OuterRef("pk")).values("pk")))
