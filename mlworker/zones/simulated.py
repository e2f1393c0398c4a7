"""Simulated views for the zone network. Only the part of a frame that a view shows is ever drawn."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from labeling.geometry.stack import ANODE
from labeling.geometry.zones import CONDITIONS, Zone, bounds, corners, outline
from labeling.shapes import Coordinates
from labeling.simulation import fixtures, presentation, spoiling
from labeling.simulation.decoys import decoy
from labeling.simulation.presentation import Presented
from labeling.simulation.scenes import Scene
from labeling.simulation.variety import as_stored, training_scene
from mlworker.zones.targets import Sample, labelled_view, random_close_view, random_whole_view
from mlworker.zones.views import SIDE, SMALLEST_WINDOW, close_scale, whole_scale

CONDITION_SHARES = (0.55, 0.06, 0.21, 0.18)
LOOKS = {"plain": 0.25, "crowded": 0.14, "ribbons": 0.2, "flat_panel": 0.22, "ct": 0.14, "wound": 0.05}
# The shares of views that show no cell at all, that show a whole frame, and that are aimed at no zone.
DECOYS, WHOLE_VIEWS, FALSE_AIMS = 0.1, 0.35, 0.12


def simulated_view(rng: Generator) -> Sample:
    is_close = rng.random() > WHOLE_VIEWS
    if rng.random() < DECOYS:
        return _decoy_view(rng, is_close)
    scene, condition = training_scene(rng, LOOKS), str(rng.choice(CONDITIONS, p=CONDITION_SHARES))
    # A flat panel's heavy anodes outlast any exposure, and a can shields those of a wound cell.
    if condition == "overexposed" and (scene.product.core or scene.product.design.cathode_haze):
        condition = "ok"
    if not scene.product.core and rng.random() < 0.2:
        screw = fixtures.screw(rng, scene.product.anodes / 2, scene.product.design.overhang)
        scene = replace(scene, blocks=scene.blocks + screw)
    frame = corners((0, 0, *scene.product.size))
    if rng.random() < 0.2:
        frame = spoiling.tight_frame(rng, scene, frame)
    if condition == "cut_off":
        frame = spoiling.cutting_frame(rng, scene, frame)
    aim = _within(scene.zones[0], frame)
    if condition == "blank":
        scene, frame = spoiling.emptied(rng, scene, frame)
    if condition == "blank" or (is_close and condition == "ok" and rng.random() < FALSE_AIMS):
        aim = replace(_anywhere(rng, frame, aim.size.max() * np.exp(rng.uniform(-1.2, 0.3))), tone=aim.tone)
    window, zoom = frame, whole_scale(np.ptp(frame, axis=0))
    if is_close:
        zoom = close_scale(aim)
        window = (aim.centre + np.array([[-0.68], [0.68]]) * SIDE / zoom).clip(*frame)
    zoom = min(zoom, 1.0)
    shown = _drawn(rng, scene, frame, window, zoom, condition)
    aim = aim.mapped(np.eye(2) * zoom, -window[0] * zoom)
    shown = presentation.varied(rng, replace(shown, zones=[aim, *shown.zones]), is_close, condition == "ok")
    aim, zones = shown.zones[0], [zone for zone in shown.zones if zone.conditions]
    view = (random_close_view if is_close else random_whole_view)(shown.pixels, aim, rng)
    return labelled_view(view, zones)


def _drawn(
    rng: Generator, scene: Scene, frame: Coordinates, window: Coordinates, zoom: float, condition: str
) -> Presented:
    pixels, zones = scene.picture(rng, bounds(window), zoom), []
    if not scene.product.is_ct:
        pixels = spoiling.mottled(rng, pixels)
    for zone, stack in zip(scene.zones, scene.stacks, strict=True):
        is_whole = (stack[ANODE] == stack[ANODE].clip(*frame)).all()
        state = "overexposed" if condition == "overexposed" else "ok" if is_whole else "cut_off"
        box = bounds((outline(zone.box) @ zone.axes).clip(*frame) @ zone.axes.T)
        box = bounds(corners(box).clip(*corners(zone.box)))
        zone = replace(zone, box=box, conditions={key: float(key == state) for key in CONDITIONS})
        zones.append(zone.mapped(np.eye(2) * zoom, -window[0] * zoom))
    if not scene.product.core and rng.random() < 0.3:
        pixels = spoiling.streaked(rng, pixels, zones[0])
    if condition == "overexposed":
        middles = (scene.shapes[ANODE] - window[0]) * zoom - (
            0.7 * scene.product.design.overhang * zones[0].pitch,
            0,
        )
        pixels = spoiling.burnt(rng, pixels, middles, zones[0].region)
    if condition == "blank":
        pixels, zones = spoiling.featureless(rng, pixels) if rng.random() < 0.2 else pixels, []
    return Presented(as_stored(rng, pixels), zones)


def _decoy_view(rng: Generator, is_close: bool) -> Sample:
    pixels = decoy(rng)
    aim = _anywhere(rng, corners((0, 0, pixels.shape[1], pixels.shape[0])), rng.uniform(100, 400))
    shown = presentation.varied(rng, Presented(pixels, [aim]), is_close, may_double=False)
    return labelled_view(
        (random_close_view if is_close else random_whole_view)(shown.pixels, shown.zones[0], rng), []
    )


def _within(zone: Zone, frame: Coordinates) -> Zone:
    """A place to aim at. It has no conditions, which tells it from a true zone."""
    ends = corners(zone.region).clip(*frame)
    ends[1] = np.maximum(ends[1], ends[0] + SMALLEST_WINDOW)
    return replace(
        Zone.upright(bounds(ends), "right", zone.pitch).turned_to(zone.axes[0]), tone=zone.tone, conditions={}
    )


def _anywhere(rng: Generator, frame: Coordinates, side: float) -> Zone:
    ends = rng.uniform(*frame) + max(side, SMALLEST_WINDOW) * np.array([[-0.5], [0.5]])
    return replace(Zone.upright(bounds(ends), "right", 10.0), conditions={})
