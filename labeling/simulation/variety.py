"""The mix of products that networks are trained on. It holds far more hard looks and defects than a line."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from labeling.imaging.pixels import Pixels
from labeling.simulation.products import Product
from labeling.simulation.scenes import Scene, compose

# Benchmarks and tests use seeds below this, so their products are never trained on.
FIRST_SEED = 1 << 32
# Defects are rare on a line, but a network must have seen many not to fill them in.
DEFECT_RATE, FURTHER_DEFECTS = 0.45, 1.5
LOOKS = {
    "plain": 0.24,
    "forked": 0.04,
    "ribbons": 0.22,
    "crowded": 0.2,
    "flat_panel": 0.21,
    "ct": 0.06,
    "wound": 0.03,
}


def training_scene(
    rng: Generator,
    looks: dict[str, float] = LOOKS,
    defect_rate: float = DEFECT_RATE,
    further_defects: float = FURTHER_DEFECTS,
) -> Scene:
    """A frame of a new product, whose look is drawn by the shares in `looks`."""
    look, seed = rng.choice(list(looks), p=list(looks.values())), FIRST_SEED + int(rng.integers(FIRST_SEED))
    attributes = None
    if look in ("ct", "wound"):
        product = Product.wound(seed, is_ct=look == "ct")
    else:
        product = Product.random(seed, flat_panel=look == "flat_panel")
    if look == "forked":
        product = replace(product, design=product.design.forked(rng))
    if look == "ribbons":
        product = product.with_design(rng, product.design.with_ribbons(rng))
        shares = {"TRI": 0.45, "SI": 0.15, "TAI": 0.08, "T": 0.08, "A": 0.12, "II": 0.1}
        attributes = [key for key, share in shares.items() if rng.random() < share]
    if look == "crowded":
        product = replace(product.with_design(rng, product.design.crowded(rng)), interference_rate=0.3)
    if look == "flat_panel" and rng.random() < 0.35:
        attributes = ["TAI"]
    return compose(
        rng, replace(product, defect_rate=defect_rate, further_defects=further_defects), attributes
    )


def as_stored(rng: Generator, pixels: Pixels) -> Pixels:
    """Stations and people save frames dark, and as JPEG."""
    if pixels.dtype != np.uint8:
        return pixels
    stored = (pixels * np.float32(rng.uniform(0.2, 1))).astype(np.uint8) if rng.random() < 0.1 else pixels
    if rng.random() < 0.4:
        jpeg = cv2.imencode(".jpg", stored, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(55, 96))])[1]
        return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE), np.uint8)
    return stored
