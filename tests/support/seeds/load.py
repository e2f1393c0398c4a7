"""Runs inside an installation: the large projects that the load benchmark works on."""

from pathlib import Path

from django.db.models import Min

from annotation.files.storage import hash_in
from annotation.trash.services.images import delete_images
from labeling import formats
from labeling.formats.dataset import Dataset, Item
from tests.support.seeds import labels, seeding


def seed_import(slug: str, images: int, folder: str) -> None:
    """A project of images without labels, and a CSV file of labels for all of them."""
    labels.seed(slug, images, as_gold=False)
    shapes = enumerate(labels.made_up_shapes(images, anodes=31, cathodes=30))
    items = (Item(f"cell_{n}.png", labels.WIDTH, labels.HEIGHT, own) for n, own in shapes)
    formats.write("csv", Dataset("point", {"anode": "anode", "cathode": "cathode"}, items), Path(folder))


def seed_trash(slug: str, images: int) -> None:
    """A project with a year's work, and all its images in the trash."""
    project = seeding.seed(slug, images)
    delete_images(project, list(project.samples.values_list("id", flat=True)), None)
    project.jobs.filter(kind="screen").delete()


def seed_work(slug: str, images: int) -> None:
    """A tenth of the images are in a round, and half of those wait for a last answer."""
    samples = seeding.seed(slug, images, in_round=images // 10).samples
    # Seeded projects share their files. Without a true hash for each, a purge of another would remove them.
    for file, first in samples.values_list("file").annotate(Min("id")):
        samples.filter(pk=first).update(sha256=hash_in(file))
