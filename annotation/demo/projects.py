"""Each demo project, with work waiting in every queue."""

from collections.abc import Callable
from dataclasses import dataclass

from django.db import transaction

from annotation.demo.images import Simulated, casing_images, cell_images, spoiled_versions
from annotation.demo.line import run_for_a_day
from annotation.demo.team import ScriptedTeam
from annotation.intake.services import ingest
from annotation.learning.services import learning
from annotation.learning.services.predictions import request_predictions
from annotation.models import Job
from annotation.projects.services import guidelines, projects
from annotation.workflow.services import samples

GUIDELINES = (
    "This project is a demonstration. Its images are simulated, and scripts gave the answers so far.\n\n"
)
DISPUTED, FLAGGED = 6, 2


@dataclass(frozen=True)
class Demo:
    slug: str
    kind: str
    name: str
    advice: str
    simulate: Callable[[int], list[Simulated]]
    size: int


DEMOS = (
    Demo(
        "demo",
        "endpoints",
        "Demo: plate endpoints",
        "Mark the tip of each anode (the long, thin plates) and each cathode (where the dark body stops).",
        cell_images,
        60,
    ),
    Demo(
        "demo-casings",
        "defects",
        "Demo: casing defects",
        "Draw a tight box around each defect. If a casing is sound, say that it has no defects.",
        casing_images,
        24,
    ),
)


def build(demo: Demo, wait: Callable[[Job], object]) -> None:
    """Half the images become gold, some wait for a vote or an admin, and the rest stay in the pool."""
    images = demo.simulate(demo.size)
    stored = [page for image in images for page in ingest.store(image.entry())]
    with transaction.atomic():
        project = projects.create_project(demo.slug, demo.kind, demo.name, with_guidelines=True)
        if not project.guidelines:
            guidelines.save(project, GUIDELINES + demo.advice, None)
        learning.configure(project, is_automatic=False)
        registered = ingest.register(project, stored)
        for sample, image in zip(registered, images, strict=True):
            sample.region = image.region
            sample.save(update_fields=["region"])
        samples.admit(project.samples.all())
        team = ScriptedTeam(
            project, {sample.pk: image for sample, image in zip(registered, images, strict=True)}
        )
    if job := request_predictions(project):
        wait(job)

    for _ in range(demo.size // 2):
        team.label_next()
        team.vote_on_all()
    for _ in range(DISPUTED):
        team.label_next(with_a_slip=True)
    for _ in range(FLAGGED):
        team.flag_next_vote("I cannot tell which of these is right.")
    run_for_a_day(project, [image.truth for image in images])
    # Screened in the background once the server is up.
    list(ingest.take_in(project, [image.entry() for image in spoiled_versions(images[0])]))
