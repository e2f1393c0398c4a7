"""A day of a made-up line. No model runs: simulated marks are varied, and judged by the real rules."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any
from uuid import uuid4

import numpy as np
from django.utils import timezone

from annotation.line.queries.setups import setup_with
from annotation.line.services import drift, line, recording, stations
from annotation.models import Product, Project
from labeling.geometry.stack import CATHODE, Stack
from labeling.inspection.limits import Setup
from labeling.inspection.verdict import inspect
from labeling.prediction import Prediction
from labeling.shapes import Shapes

STATIONS, VIEWS = ("X-ray 1", "X-ray 2"), ["top", "bottom"]
# In the last part of the day, the second station's model grows unsure, so that there is an alert to see.
TROUBLE_FROM = 0.8
FAULTY_SHARE = 0.04


def run_for_a_day(project: Project, marks: Sequence[Shapes], cells: int = 300) -> None:
    """`marks` are those of some sound or faulty parts of this project's kind."""
    random, now = np.random.default_rng(0), timezone.now()
    line.configure(project, views=VIEWS)
    if has_plates := project.kind.geometry == "point":
        stack = next(stack for stack in map(Stack.of, marks) if not stack.oddities())
        _add_product(project, stack)
    setup = replace(setup_with(project, None), model_name="Simulated", threshold=0.6).for_frame("DEMO")
    results: dict[str, list[dict[str, Any]]] = {name: [] for name in STATIONS}
    for cell in range(cells):
        station, time = STATIONS[cell % 2], now - timedelta(hours=23) * (1 - cell / cells)
        in_trouble = station == STATIONS[1] and cell > TROUBLE_FROM * cells
        for view in VIEWS:
            is_faulty = random.random() < FAULTY_SHARE
            shapes = (
                _varied(stack, is_faulty, random)
                if has_plates
                else marks[cell % len(marks)]
                if is_faulty
                else {}
            )
            found = _judged(setup, shapes, random.beta(5, 3) if in_trouble else random.beta(1, 5))
            serial = f"DEMO{cell:05d}"
            results[station].append(
                {
                    "id": uuid4(),
                    "time": time,
                    "file": f"{serial}-{view}.png",
                    "serial": serial,
                    "view": view,
                    **found,
                }
            )
    for name, rows in results.items():
        made, _ = stations.add(project, name)
        recording.record(project, made, rows)
        drift.check(made)


def _add_product(project: Project, stack: Stack) -> None:
    overhangs = stack.overhangs()
    limits = {
        "anodes": len(stack.anodes),
        "mm_per_pixel": 0.02,
        "min_overhang": round(0.75 * float(overhangs.min())),
        "max_overhang": round(float(overhangs.max() + 0.25 * overhangs.min())),
    }
    line.save_product(Product(project=project), limits=limits, name="Demo cell", name_contains="DEMO")


def _varied(stack: Stack, is_faulty: bool, random: np.random.Generator) -> Shapes:
    slip = random.normal(0, 0.05) + is_faulty * random.uniform(0.2, 0.4)
    return stack.shapes | {CATHODE: stack.cathodes + slip * stack.overhangs().min() * stack.along}


def _judged(setup: Setup, shapes: Shapes, uncertainty: float) -> dict[str, Any]:
    return inspect(
        setup, Prediction(shapes, {key: np.ones(len(rows)) for key, rows in shapes.items()}, uncertainty)
    )
