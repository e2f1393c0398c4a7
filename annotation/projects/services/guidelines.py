"""Writing a project's guidelines. Each save is a new version, and none is ever changed."""

from io import BytesIO
from typing import IO

import numpy as np
from django.db import transaction
from PIL import Image, ImageOps

from annotation.audit import services as audit
from annotation.errors import Conflict
from annotation.files import sharing, storage
from annotation.models import Action, GuidelinesPicture, PinnedExample, Project, User
from annotation.projects.queries.guidelines import MAX_ILLUSTRATIONS, gold_named_in
from annotation.projects.queries.markdown import named_in
from annotation.projects.services import onboarding, projects
from labeling.errors import InputError
from labeling.imaging.tone import to_8bit

MAX_LENGTH = 50_000
PICTURE_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP")
MAX_PICTURE_MEGAPIXELS = 40
PICTURE_SIDE = 1600


@transaction.atomic
def save(project: Project, text: str, author: User | None, based_on: int | None = None) -> None:
    """`based_on` is the version that the author began from. If there is a newer one, this is refused."""
    projects.lock(project)
    if text == project.guidelines:
        return
    if based_on not in (None, project.guidelines_version):
        raise Conflict(
            "stale",
            "Someone else has saved these guidelines meanwhile.",
            current={"text": project.guidelines, "version": project.guidelines_version},
        )
    if len(named_in(text, "gold")) + len(named_in(text, "picture")) > MAX_ILLUSTRATIONS:
        raise InputError(
            "too_many_pictures", "Guidelines hold at most {most} pictures.", most=MAX_ILLUSTRATIONS
        )
    before = {"version": project.guidelines_version, "text": project.guidelines}
    project.guidelines, project.guidelines_version = text, project.guidelines_version + 1
    project.save(update_fields=["guidelines", "guidelines_version"])
    project.guidelines_versions.create(number=project.guidelines_version, text=text, author=author)
    after = {"version": project.guidelines_version, "text": text}
    audit.record(Action.GUIDELINES_CHANGED, author, project, before=before, after=after)
    pinned = [PinnedExample(sample=sample) for sample in gold_named_in(project, text)]
    PinnedExample.objects.bulk_create(pinned, ignore_conflicts=True)
    if author:
        onboarding.see_guidelines(project, author, project.guidelines_version)


def add_picture(project: Project, upload: IO[bytes]) -> GuidelinesPicture:
    """It is encoded afresh, so that nothing but its pixels is stored and served."""
    file = BytesIO()
    _decoded(upload).save(file, "WEBP", quality=92)
    pictures = project.guidelines_pictures
    with sharing.claimed(f"guidelines/{storage.sha256_of(file)}.webp", file) as name:
        return pictures.filter(file=name).first() or pictures.create(file=name)


def _decoded(upload: IO[bytes]) -> Image.Image:
    try:
        image = Image.open(upload, formats=PICTURE_FORMATS)
        if image.width * image.height <= MAX_PICTURE_MEGAPIXELS * 10**6:
            upright = ImageOps.exif_transpose(image)
            # Converting 16 bits to colour would clip nearly all of a radiograph to white.
            if upright.mode.startswith("I"):
                upright = Image.fromarray(to_8bit(np.asarray(upright, np.uint16)))
            shown = upright.convert("RGBA")
            shown.thumbnail((PICTURE_SIDE, PICTURE_SIDE))
            return shown
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        pass
    raise InputError(
        "not_a_picture",
        "Use a PNG, JPEG, WebP, GIF or BMP picture of at most {most} megapixels.",
        most=MAX_PICTURE_MEGAPIXELS,
    )
