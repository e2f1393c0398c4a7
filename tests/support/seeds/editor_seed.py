"""Runs inside an installation: a project full of work for one person, without screening or a model."""

import hashlib
import json
from dataclasses import replace
from pathlib import Path

from annotation.files import storage
from annotation.models import Prediction, Sample, User
from annotation.projects.services import projects
from labeling.imaging.decoding import page_sizes
from labeling.workflow.policy import PRESETS


def seed(plan: str) -> None:
    """`plan` is a JSON file that maps each project to its images: `path`, `region` and `shapes`."""
    user = User.objects.create(username="annotator1", password="!")
    for slug, images in json.loads(Path(plan).read_text()).items():
        policy = replace(PRESETS["paper"], audit_share=0)
        project = projects.create_project(slug, "endpoints", policy=policy, owner=user)
        paths = {Path(image["path"]) for image in images}
        stored = {path: storage.put(f"images/{slug}/{number}", path) for number, path in enumerate(paths)}
        for number, image in enumerate(images):
            path = Path(image["path"])
            width, height = page_sizes(path)[0]
            sample = project.samples.create(
                name=path.name,
                file=stored[path],
                # Copies of one file get hashes of their own, so that no cache serves one for another.
                sha256=hashlib.sha256(f"{slug} {number}".encode()).hexdigest(),
                width=width,
                height=height,
                region=image["region"],
                state=Sample.State.POOL,
            )
            if image["shapes"]:
                sample.prediction = Prediction.objects.create(sample=sample, shapes=image["shapes"])
                sample.save()
