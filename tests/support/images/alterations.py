"""Ways in which a picture comes to exist twice."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Image = NDArray[np.uint8]


def levels(values: NDArray) -> Image:
    return np.rint(values).clip(0, 255).astype(np.uint8)


def recompressed(image: Image, rng: Generator) -> NDArray:
    data = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 91))])[1]
    return np.asarray(cv2.imdecode(data, cv2.IMREAD_UNCHANGED))


def rescaled(image: Image, rng: Generator) -> NDArray:
    scale = rng.choice([0.5, 0.6, 0.75, 0.9, 1.25])
    method = int(rng.choice([cv2.INTER_AREA, cv2.INTER_LINEAR, cv2.INTER_CUBIC]))
    return cv2.resize(image, None, fx=scale, fy=scale, interpolation=method)


def deepened(image: Image, rng: Generator) -> NDArray:
    return image.astype(np.uint16) * np.uint16(rng.choice([16, 257]))


def dimmed(image: Image, rng: Generator) -> NDArray:
    return levels(255 * rng.uniform(0.5, 0.9) * (image / 255) ** rng.choice([1.0, 1.0, 1.3]))


def noisy(image: Image, rng: Generator) -> NDArray:
    return levels(image + rng.uniform(2, 8) * rng.standard_normal(image.shape, np.float32))


def shifted(image: Image, rng: Generator) -> NDArray:
    """By up to 6 pixels: cropped, or with the border filled in one of three ways."""
    x, y = rng.integers(1, 7, 2) * rng.choice([-1, 1], 2)
    border = rng.choice([cv2.BORDER_CONSTANT, cv2.BORDER_REPLICATE, cv2.BORDER_WRAP, -1])
    if border < 0:
        return image[abs(y) :, abs(x) :].copy()
    motion = np.array([[1, 0, x], [0, 1, y]], np.float32)
    return cv2.warpAffine(image, motion, image.shape[1::-1], borderMode=int(border))


def worn(image: Image, rng: Generator) -> NDArray:
    """Shifted, dimmed, noisy and recompressed at once."""
    return recompressed(noisy(dimmed(shifted(image, rng), rng), rng), rng)


ALTERATIONS: dict[str, Callable[[Image, Generator], NDArray]] = {
    alter.__name__: alter for alter in (recompressed, rescaled, deepened, dimmed, noisy, shifted, worn)
}
