"""A project with a fixed cast of users, and short ways to put it in any state."""

from dataclasses import replace
from io import BytesIO

import numpy as np
from django.db import transaction
from PIL import Image
from rest_framework.test import APIClient

from annotation.accounts.services import people
from annotation.files import storage
from annotation.jobs.waiting import wait_for
from annotation.models import Job, Prediction, Role, Sample, User
from annotation.projects.services import projects
from annotation.workflow.services import samples
from labeling.shapes import from_json
from labeling.workflow.decision import Source
from labeling.workflow.policy import PRESETS

PASSWORD = "plates in a row"
ANNOTATORS = ("annotator1", "annotator2", "annotator3")
REVIEWERS = ("reviewer1", "reviewer2", "reviewer3")


def plates(anodes=6, shift=0.0):
    """A sound stack pointing right, at a pitch of 20 px and an overhang of 40."""
    return {
        "anode": [[140.0 + shift, 30.0 + 20 * n] for n in range(anodes)],
        "cathode": [[100.0 + shift, 40.0 + 20 * n] for n in range(anodes - 1)],
    }


def run_jobs():
    """Run every queued job here and now. Isolated jobs need a test with `transactional_db`."""
    wait_for(Job.objects.all())
    assert not list(Job.objects.filter(status=Job.Status.FAILED).values_list("kind", "error"))


class Cast:
    """`admin`, three annotators and three reviewers are members. Use `join` for more."""

    def __init__(self, slug="line", kind="endpoints", policy="paper"):
        self.project = projects.create_project(slug, kind, policy=replace(PRESETS[policy], audit_share=0))
        self.url = f"/api/projects/{slug}"
        for names, role in (
            (["admin"], Role.ADMIN),
            (ANNOTATORS, Role.ANNOTATOR),
            (REVIEWERS, Role.REVIEWER),
        ):
            for name in names:
                self.join(name, role)

    def user(self, name):
        """The account of this name; a new one is no member of the project."""
        return User.objects.filter(username=name).first() or people.create_user(name, PASSWORD)

    def join(self, name, role):
        projects.set_role(self.project, self.user(name), role)

    def client(self, name):
        client = APIClient()
        client.force_authenticate(self.user(name))
        return client

    def set_policy(self, **changes):
        projects.set_policy(self.project, replace(self.project.policy, **changes))

    def sample(self, pixels=None, name=None, prelabel=None, confident=False, **fields):
        """An image in the pool, without screening."""
        number = self.project.samples.count()
        if pixels is None:
            pixels = np.full((300, 200), 128, np.uint8)
            pixels[0, :2] = divmod(number, 256)
        file = BytesIO()
        Image.fromarray(pixels).save(file, "PNG", compress_level=1)
        digest = storage.sha256_of(file)
        sample = self.project.samples.create(
            name=name or f"cell-{number}.png",
            file=storage.put(f"images/{digest[:2]}/{digest}.png", file),
            sha256=digest,
            height=pixels.shape[0],
            width=pixels.shape[1],
            **{"state": Sample.State.POOL, **fields},
        )
        if prelabel is not None:
            sample.prediction = Prediction.objects.create(
                sample=sample, shapes=prelabel, is_confident=confident
            )
            sample.save()
        return sample

    def gold(self, shapes=None, attributes=(), **sample_options):
        sample = self.sample(**sample_options)
        gold = samples.NewGold(sample, from_json(plates() if shapes is None else shapes), attributes)
        with transaction.atomic():
            samples.make_gold(self.project, [gold], Source.IMPORT)
        return sample

    def next(self, name, task="label", holding=()):
        response = self.client(name).post(f"{self.url}/next/", {"task": task, "holding": list(holding)})
        assert response.status_code == 200, response.content
        return response.json()["task"]

    def act(self, name, task, verb, **body):
        return self.client(name).post(f"/api/seats/{task['id']}/{verb}/", body)

    def label(self, name, shapes, task="label", **work):
        """Take the next image and answer it."""
        taken = self.next(name, task)
        response = self.act(name, taken, "answer", shapes=shapes, **work)
        assert response.status_code == 204, response.content
        return taken

    def vote(self, name, shapes):
        """Take the next vote and choose the candidate with these shapes, or none."""
        taken = self.next(name, "vote")
        shown = [candidate["shapes"] for candidate in taken["review"]["candidates"]]
        response = self.act(name, taken, "vote", candidate=None if shapes is None else shown.index(shapes))
        assert response.status_code == 204, response.content
        return taken

    def dispute(self, **sample_options):
        """An image in voting, whose answers have 6, 7 and 8 anodes."""
        sample = self.sample(**sample_options)
        for name, anodes in zip(ANNOTATORS, (6, 7, 8), strict=True):
            self.label(name, plates(anodes))
        sample.refresh_from_db()
        return sample
