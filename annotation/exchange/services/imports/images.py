"""Finding the image that each record is for: among the files that came with it, or in the project."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from django.db.models import QuerySet

from annotation.files import storage
from annotation.models import Project, Sample
from labeling.errors import InputError
from labeling.formats.names import NameIndex, in_other_folders
from labeling.formats.records import Record
from labeling.imaging.sources import Entry

# A file's SHA-256 and a page of it.
Content = tuple[str, int]
SET_ASIDE = Sample.State.SET_ASIDE


class Image(NamedTuple):
    name: str
    sha256: str
    page: int
    width: int
    height: int
    # These four are for an image that has a row; `entry` is for one that comes with the import.
    id: int | None = None
    state: str = ""
    label: int | None = None
    split: str = ""
    entry: Entry | None = None

    @property
    def content(self) -> Content:
        return self.sha256, self.page


def by_content(samples: QuerySet[Sample]) -> dict[Content, Image]:
    images = (Image(*row) for row in samples.values_list(*Image._fields[:-1]))
    return {image.content: image for image in images}


class ImageFinder:
    def __init__(self, project: Project) -> None:
        self._by_content = by_content(project.samples.all())

    @cached_property
    def _by_name(self) -> NameIndex[Image]:
        return NameIndex((image.name, image) for image in self._images() if image.state != SET_ASIDE)

    @cached_property
    def _set_aside_by_name(self) -> NameIndex[Image]:
        return NameIndex((image.name, image) for image in self._images() if image.state == SET_ASIDE)

    def _images(self) -> Iterable[Image]:
        return self._by_content.values()

    def _named(self, record: Record) -> Image | None:
        """An image in the work comes before one that is set aside, unless only that one fits the folders."""
        names, misplaced = [record.name, *record.aliases], None
        for index in (self._by_name, self._set_aside_by_name):
            if known := index.find(names, record.file):
                if not in_other_folders(record.stated_name, known.name):
                    return known
                misplaced = misplaced or known
        if misplaced:
            raise InputError(
                "other_folder",
                "The project has only {name}, which is in another folder.",
                name=misplaced.name,
            )
        return None

    def has(self, entry: Entry) -> bool:
        with entry.open() as file:
            return (storage.sha256_of(file), 0) in self._by_content

    def find(self, record: Record) -> Image:
        """Content decides before names do, since a project may hold many images of one name."""
        if record.origin in self._by_content:
            return self._by_content[record.origin]
        if not record.image:
            if known := self._named(record):
                return known
            record.image = record.embedded
        if not record.image:
            raise InputError(
                "missing_image",
                "No image of this name is among the files or in the project."
                if record.name.isascii()
                else "No image of this name is among the files or in the project. "
                "If the name looks garbled, choose the encoding, or save the labels as UTF-8.",
            )
        size = record.image_size()
        with record.image.open() as file:
            digest = storage.sha256_of(file)
        return self._by_content.get((digest, 0)) or Image(
            record.image.name, digest, 0, *size, entry=record.image
        )
