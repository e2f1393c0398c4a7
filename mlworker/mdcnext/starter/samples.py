"""Training samples for both networks. Only the part of a frame that a sample shows is ever drawn."""

from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from labeling.geometry.stack import ANODE
from labeling.geometry.zones import CONDITIONS, Zone, bounds, corners
from labeling.imaging.pixels import Pixels
from labeling.shapes import Coordinates, Region
from labeling.simulation.products import FLAT_PANELS, Product
from labeling.simulation.scenes import Scene, compose
from mlworker.mdcnext.crops import PITCH, SCALE, TRAINING_COLUMNS, training_crop
from mlworker.mdcnext.loss import targets
from mlworker.mdcnext.presets import Preset
from mlworker.mdcnext.zone_detector import SMALLEST_WINDOW
from mlworker.mdcnext.zone_views import SIDE, labelled_view, training_window

Sample = dict[str, NDArray[Any]]

# Benchmarks and tests use seeds below this, so their products are never trained on.
FIRST_SEED = 1 << 32
CONDITION_SHARES = (0.6, 0.1, 0.2, 0.1)
# Defects are rare on a line, but the network must have seen many not to fill them in.
DEFECT_RATE, FURTHER_DEFECTS = 0.5, 2.0
# More than their share, too, of the two looks on which real frames are most often miscounted.
FORKED_SHARE, FLAT_PANEL_SHARE = 0.25, 0.45


def point_sample(rng: Generator, preset: Preset, rows: int) -> Sample:
    scene = _scene(rng, FLAT_PANEL_SHARE)
    pitch = scene.product.pitch
    ends = corners(Zone.around(scene.shapes).region)
    # The crop reaches further along the plates than a narrow zone, and further across than a short one.
    room = np.maximum((TRAINING_COLUMNS, rows) / SCALE - np.ptp(ends, axis=0) / pitch, 0) * 0.7 + 2
    room = room * (rng.random((2, 2)) < 0.9) - rng.uniform(0, 1.5, (2, 2))
    window = (ends + room * [[-pitch], [pitch]]).clip(0, scene.product.size).round()
    zoom = min(PITCH / pitch, 1.0)
    pixels = _as_stored(rng, scene.picture(rng, bounds(window), zoom))
    shapes = {key: (points - window[0]) * zoom for key, points in scene.shapes.items()}
    image, shapes = training_crop(pixels, shapes, rows, rng)
    masks, counts = targets(shapes, image.shape[0], image.shape[1], preset)
    pure = np.array("P" in scene.attributes)
    return {"image": image[None].astype(np.float16), "masks": masks, "counts": counts, "pure": pure}


def zone_sample(rng: Generator) -> Sample:
    # No more flat panels than there are: they look much like burnt frames, which would then pass.
    scene, condition = _scene(rng, FLAT_PANELS), str(rng.choice(CONDITIONS, p=CONDITION_SHARES))
    zone, frame = Zone.around(scene.shapes), corners((0, 0, *scene.product.size))
    if rng.random() < 0.2:
        frame = _cropped_tight(rng, scene, frame)
    if condition == "cut_off":
        frame = _cut_off(rng, scene, frame)
    aim = corners(zone.region).clip(*frame)
    if condition == "blank":
        scene, frame = _emptied(rng, scene, frame)
        # With nothing to find, each look may close in further, until it sees only grain.
        size = np.maximum(np.ptp(aim, axis=0) * np.exp(rng.uniform(-2.5, 0.5)), SMALLEST_WINDOW)
        aim = rng.uniform(*frame) + size * [[-0.5], [0.5]]
    if condition == "overexposed":  # the first look takes what is left of the body for the zone
        aim = (aim - np.array([rng.uniform(0, 0.6) * np.ptp(aim[:, 0]), 0])).clip(*frame)
    window = corners(training_window(bounds(frame), bounds(aim), rng))
    shown, zoom = window.clip(*frame), min(SIDE / np.ptp(window[:, 0]), 1.0)
    pixels = _mottled(rng, scene.picture(rng, bounds(shown), zoom))

    def drawn(points: Coordinates) -> Coordinates:
        return (points - shown[0]) * zoom

    zone = replace(zone, region=bounds(drawn(corners(zone.region))), pitch=zone.pitch * zoom)
    if condition == "overexposed":
        free_length = np.array([scene.product.design.overhang * zone.pitch, 0])
        pixels = _burnt(rng, pixels, drawn(scene.shapes[ANODE]) - free_length * 0.7, zone.region)
    if condition == "blank" and rng.random() < 0.2:
        pixels = _featureless(rng, pixels)
    sample = labelled_view(_as_stored(rng, pixels), bounds(drawn(window)), zone, condition, rng)
    return sample | {"image": sample["image"].astype(np.float16)}


def _scene(rng: Generator, flat_panels: float) -> Scene:
    flat_panel = rng.random() < flat_panels
    product = Product.random(FIRST_SEED + int(rng.integers(FIRST_SEED)), flat_panel=flat_panel)
    if not flat_panel and rng.random() < FORKED_SHARE:
        product = replace(product, design=product.design.forked(rng))
    return compose(rng, replace(product, defect_rate=DEFECT_RATE, further_defects=FURTHER_DEFECTS))


def _as_stored(rng: Generator, pixels: Pixels) -> Pixels:
    """Stations and people save frames dark, and as JPEG."""
    if pixels.dtype != np.uint8:
        return pixels
    stored = (pixels * np.float32(rng.uniform(0.2, 1))).astype(np.uint8) if rng.random() < 0.1 else pixels
    if rng.random() < 0.4:
        jpeg = cv2.imencode(".jpg", stored, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(55, 96))])[1]
        return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE), np.uint8)
    return stored


def _mottled(rng: Generator, pixels: Pixels) -> Pixels:
    """Real bodies have lighter and darker patches, whose edges can pass for a row of cathode ends."""
    coarse = np.tanh(2 * rng.standard_normal(rng.integers(3, 9, 2), np.float32))
    patches = cv2.resize(coarse, pixels.shape[::-1], interpolation=cv2.INTER_CUBIC)
    brightest = max(int(pixels.max()), 1)
    darkness = (1 - pixels / np.float32(brightest)) ** 3
    return (pixels * np.exp(rng.uniform(0, 0.8) * patches * darkness)).clip(0, brightest).astype(pixels.dtype)


def _cropped_tight(rng: Generator, scene: Scene, frame: Coordinates) -> Coordinates:
    ends = corners(bounds(scene.locate(scene.cell.ends)))
    room = (0.4 + rng.exponential((4, 2), (2, 2))) * scene.product.pitch
    return (ends + room * [[-1], [1]]).clip(*frame)


def _cut_off(rng: Generator, scene: Scene, frame: Coordinates) -> Coordinates:
    """The frame moved until some of the anode tips have left it."""
    tips, way = scene.shapes[ANODE], rng.integers(3)
    if way == 0:
        edge = (
            np.quantile(tips[:, 0], 0.3)
            - rng.uniform(0.15, 0.9) * scene.product.design.overhang * scene.product.pitch
        )
        return frame + np.array([edge - frame[1, 0], 0])
    edge = np.quantile(tips[:, 1], rng.uniform(0.15, 0.85))
    return frame + np.array([0, edge - frame[way - 1, 1]])


def _emptied(rng: Generator, scene: Scene, frame: Coordinates) -> tuple[Scene, Coordinates]:
    """The station beside its cell or without it, or with the cell pushed on until only its body shows."""
    beside = Zone.around(scene.shapes).region[1] - rng.uniform(0, 5) * scene.product.pitch
    if beside - frame[0, 1] > 0.1 * np.ptp(frame[:, 0]) and rng.random() < 0.6:
        return scene, np.minimum(frame, (np.inf, beside))
    if rng.random() < 0.7:
        return replace(scene, layers=[]), frame
    past = (frame[1, 0] - scene.origin[0]) / scene.product.pitch - scene.cell.ends[:, 0].min() + 4
    return replace(scene, layers=[replace(layer, tip=layer.tip + past) for layer in scene.layers]), frame


def _featureless(rng: Generator, pixels: Pixels) -> Pixels:
    noise = rng.standard_normal(pixels.shape, np.float32) * rng.choice([0, 1, 5, 40])
    return (noise + rng.uniform(-5, 260)).clip(0, 255).astype(np.uint8)


def _burnt(rng: Generator, pixels: Pixels, middles: Coordinates, zone: Region) -> Pixels:
    """Exposed until the anodes are white at least as far back as `middles`, or with the zone flooded."""
    last = np.array(pixels.shape[::-1]) - 1
    (left, top), (right, bottom) = corners(zone).clip(0, last).astype(int)
    burnt = pixels.astype(np.float32) * (255 / max(int(pixels.max()), 255))
    of_zone = burnt[top : bottom + 1, left : right + 1]
    if rng.random() < 0.1:
        of_zone[:] = burnt.max()
        return burnt.astype(np.uint8)
    x, y = middles.clip(0, last).astype(int).T
    on_anodes = np.quantile(cv2.erode(burnt, np.ones((3, 1)))[y, x], 0.2)
    white = burnt.min() + (on_anodes - burnt.min()) * rng.uniform(0.5, 0.95)
    if rng.random() < 0.65:
        white = min(white, np.quantile(of_zone, rng.uniform(0.06, 0.35)))
    grain = cv2.GaussianBlur(rng.standard_normal(burnt.shape, np.float32), (3, 3), rng.uniform(0.3, 1))
    burnt += grain * rng.uniform(0, 3) * (burnt < white + 3)
    return (burnt.round() * (255 / max(white, 1))).clip(0, 255).astype(np.uint8)
