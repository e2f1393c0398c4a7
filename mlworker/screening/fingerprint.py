"""What is kept of each image so that later ones can be compared with it."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from labeling.imaging.pixels import Pixels
from mlworker.screening.planes import Plane, fitted, resized

# Raise it when any part is computed differently: stored fingerprints are then made again.
VERSION = 1
SKETCH_SIDE = 128
SKETCH_QUALITY = 92

Vector = NDArray[np.float32]


@dataclass
class Fingerprint:
    spectrum: bytes
    sketch: bytes
    features: bytes | None = None


def packed(vector: Vector) -> bytes:
    return vector.astype("<f2").tobytes()


def unpacked(data: bytes) -> Vector:
    return np.frombuffer(data, "<f2").astype(np.float32)


def sketch_of(grey: Plane) -> bytes:
    small = resized(grey, fitted(grey, SKETCH_SIDE)).clip(0, 255).round().astype(np.uint8)
    return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, SKETCH_QUALITY])[1].tobytes()


def sketch_pixels(sketch: bytes) -> Pixels:
    return np.asarray(cv2.imdecode(np.frombuffer(sketch, np.uint8), cv2.IMREAD_GRAYSCALE), np.uint8)
