"""Runs inside an installation: a project of any size, with a year's work behind it, in seconds.

Rows are written straight to the tables. The images share a few simulated files, and the daily tallies are
those of the last rounds, really scored and then repeated for each earlier day: their size is true, their
sums are not.
"""

import json
import random
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from io import BytesIO
from typing import Any

import numpy as np
from django.db import connection, transaction
from django.utils import timezone
from PIL import Image

from annotation.files import storage
from annotation.jobs.table import enqueue
from annotation.jobs.waiting import wait_for
from annotation.learning.services import learning
from annotation.models import (
    Event,
    Label,
    PersonDay,
    Prediction,
    Project,
    Role,
    Round,
    RouteDay,
    Sample,
    ScoredAnswer,
    Seat,
    SecondOpinion,
    User,
)
from annotation.projects.services import projects
from labeling.kinds.endpoints import INTERFERENCE
from labeling.shapes import to_json
from labeling.simulation.products import Product
from labeling.simulation.radiographs import simulate
from tests.support.seeds.tables import Tables

DAYS = 365
GOLD_SHARE = 0.86
ANNOTATORS, REVIEWERS = 20, 10
SCORED_IMAGES = 200


def seed(slug: str, images: int, in_round: int | None = None) -> Project:
    """Most are gold, and by default two in a hundred are in a round. The rest are in the pool or set aside.

    A gold image has 3.5 answers on average. The members are `SLUG-annotator1` and so on; no model runs.
    """
    project = projects.create_project(slug)
    learning.configure(project, uses_starter=False, is_automatic=False)
    # While a row refers to a later one, SQLite would search the tables at every insert.
    with connection.constraint_checks_disabled(), transaction.atomic():
        seeder = Seeder(project)
        gold = round(images * GOLD_SHARE)
        started = gold + (images // 50 if in_round is None else in_round)
        for number in range(images):
            seeder.add_image(number, gold, started)
        seeder.tables.finish()
    wait_for(project.jobs.filter(pk=enqueue("score_rounds", project).pk))
    _repeat_tallies(project)
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")  # as autovacuum would have done over the year
    return project


@dataclass(frozen=True)
class Frame:
    """A stored image with its marks, ready for the database."""

    fields: dict[str, Any]
    gold: str
    answers: Sequence[str]
    wrong: str


class Seeder:
    def __init__(self, project: Project) -> None:
        self.project, self.tables, self.random = project, Tables(), random.Random(0)
        self.annotators = self._members(Role.ANNOTATOR, ANNOTATORS)
        self.reviewers = self._members(Role.REVIEWER, REVIEWERS)
        self.frames = [self._frame(seed) for seed in range(4)]
        self.model = project.trained_models.create(number=1, origin="trained")

    def add_image(self, number: int, gold: int, started: int) -> None:
        """The first `gold` images are gold, and the others of the first `started` are in a round."""
        add, chance, frame = self.tables.add, self.random.random, self.random.choice(self.frames)
        self.frame, self.sample = frame, self.tables.next_id(Sample)
        self.is_scored = number < gold - SCORED_IMAGES
        uncertainty = chance()
        self.prediction = add(
            Prediction,
            sample_id=self.sample,
            shapes=frame.wrong if chance() < uncertainty / 2 else frame.gold,
            uncertainty=uncertainty,
            is_confident=uncertainty < 0.1,
        )
        if number < gold:
            fields = self._gold(uncertainty)
        elif number < started:
            fields = {"state": self._open_round()}
        else:
            fields = {"state": Sample.State.SET_ASIDE if number % 100 == 99 else Sample.State.POOL}
        add(
            Sample,
            project_id=self.project.pk,
            name=f"line-{number % 7}/cell-{self.random.getrandbits(32):08x}.png",
            sha256=f"{self.random.getrandbits(256):064x}",
            prediction_id=self.prediction,
            uncertainty=uncertainty,
            rank=round((1 - uncertainty) * 10**8),
            **frame.fields,
            **fields,
        )
        add(Event, sample_id=self.sample, state=fields["state"])

    def _gold(self, uncertainty: float) -> dict[str, Any]:
        add, chance, frame = self.tables.add, self.random.random, self.frame
        route = "confident" if uncertainty < 0.1 else "blind" if chance() < 0.1 else "uncertain"
        if was_rejected := chance() < 0.2:
            self._round(route, [frame.wrong, *frame.answers[1:]], votes=2, outcome="rejected", depth=1)
            route = "blind"
        answers = [frame.wrong if chance() < 0.05 else answer for answer in frame.answers]
        answers = answers[:1] if route == "confident" else answers
        is_voted = route == "confident" or frame.wrong in answers
        round = self._round(
            route, answers, 2 * is_voted, outcome="gold", depth=int(is_voted), attempt=1 + was_rejected
        )
        label = add(Label, sample_id=self.sample, shapes=frame.gold, round_id=round, source="agreement")
        if chance() < 0.1:
            self._round(route, answers[:1], outcome="checked", reference_id=label)
        if chance() < 0.5:
            is_doubted = chance() < 0.1
            add(
                SecondOpinion,
                label_id=label,
                project_id=self.project.pk,
                model_id=self.model.pk,
                shapes=frame.wrong if is_doubted else frame.gold,
                uncertainty=uncertainty,
                faults=int(is_doubted),
                is_correct=not is_doubted,
            )
        attributes = [self.random.choice(keys) for keys in (("clear", "blur"), ("close", "medium", "long"))]
        attributes += [key for key in INTERFERENCE if chance() < 0.15] or ["P"]
        return {
            "state": Sample.State.GOLD,
            "label_id": label,
            "count": int(self.random.triangular(10, 75, 22)),
            "overhang": self.random.gauss(30, 8),
            "attribute_bits": self.project.kind.attribute_bits(attributes),
            "is_odd": chance() < 0.03,
        }

    def _open_round(self) -> Sample.State:
        is_voting = self.random.random() < 0.5
        answers = [self.frame.wrong, *self.frame.answers[1:]] if is_voting else self.frame.answers[:2]
        round = self._round("uncertain", answers, depth=int(is_voting))
        task, stage, slots = ("vote", 1, range(3)) if is_voting else ("label", 0, [2])
        for slot in slots:
            self.tables.add(
                Seat, project_id=self.project.pk, round_id=round, task=task, stage=stage, slot=slot
            )
        return Sample.State.VOTING if is_voting else Sample.State.LABELING

    def _round(
        self, route: str, answers: Sequence[str], votes: int = 0, outcome: str = "", **fields: Any
    ) -> int:
        add, shared = self.tables.add, {"project_id": self.project.pk}
        if outcome:
            fields |= {"outcome": outcome, "closed_at": self.tables.now, "is_scored": self.is_scored}
        round = add(
            Round, sample_id=self.sample, route=route, prediction_id=self.prediction, **shared, **fields
        )
        seated = shared | {"round_id": round, "status": "answered", "answered_at": self.tables.now}
        for slot, (user, shapes) in enumerate(
            zip(self.random.sample(self.annotators, 3), answers, strict=False)
        ):
            seconds = self.random.uniform(30, 120)
            seat = add(
                Seat,
                task="label",
                stage=0,
                slot=slot,
                user_id=user,
                shapes=shapes,
                active_seconds=seconds,
                **seated,
            )
            if fields.get("is_scored"):
                add(
                    ScoredAnswer,
                    seat_id=seat,
                    user_id=user,
                    sample_id=self.sample,
                    is_mistake=shapes is self.frame.wrong,
                )
        for slot, user in enumerate(self.random.sample(self.reviewers, votes)):
            choice = seat if outcome == "gold" else None
            add(
                Seat,
                task="vote",
                stage=1,
                slot=slot,
                user_id=user,
                choice_id=choice,
                active_seconds=12,
                **seated,
            )
        return round

    def _members(self, role: Role, count: int) -> list[int]:
        names = (f"{self.project.slug}-{role}{number + 1}" for number in range(count))
        users = [User.objects.create(username=name, password="!") for name in names]
        return [self.project.memberships.create(user=user, role=role).user_id for user in users]

    def _frame(self, seed: int) -> Frame:
        radiograph = simulate(seed, Product.random(seed, anodes=22, pitch=9), defect="none")
        file, noise = BytesIO(), np.random.default_rng(seed)
        Image.fromarray(radiograph.pixels).save(file, "PNG", compress_level=1)
        digest, truth = storage.sha256_of(file), radiograph.shapes
        height, width = radiograph.pixels.shape
        answers = [
            {key: rows + noise.normal(0, 0.4, rows.shape) for key, rows in truth.items()} for _ in range(3)
        ]
        short = {key: rows[1:] for key, rows in truth.items()}
        gold, wrong, *ready = (json.dumps(to_json(shapes)) for shapes in (truth, short, *answers))
        name = storage.put(f"images/{digest[:2]}/{digest}.png", file)
        region = json.dumps([float(side) for side in radiograph.region])
        return Frame({"file": name, "width": width, "height": height, "region": region}, gold, ready, wrong)


@transaction.atomic
def _repeat_tallies(project: Project) -> None:
    tables = Tables()
    for model in (RouteDay, PersonDay):
        rows = list(model.objects.filter(project=project).values())
        first = min((row["day"] for row in rows), default=timezone.localdate())
        for back in range(1, DAYS):
            for row in rows:
                if row["day"] == first:
                    tables.add(model, **row | {"day": str(first - timedelta(back))})
    tables.finish()
