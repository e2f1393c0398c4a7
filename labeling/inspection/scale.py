"""The scale that an image file states for itself."""

import math
from typing import BinaryIO

from labeling.imaging.decoding import image_format


def stated_mm_per_pixel(file: BinaryIO) -> float | None:
    """From a DICOM file that has been read before, if it gives square pixels at the plane of the part.

    The detector's own spacing is larger by the magnification, so it counts only together with that.
    """
    if image_format(file) != "dicom":
        return None
    from pydicom import dcmread

    file.seek(0)
    header = dcmread(file, stop_before_pixels=True, force=True)
    try:
        if spacing := header.get("PixelSpacing"):
            down, across = map(float, spacing)
        else:
            magnification = float(header.EstimatedRadiographicMagnificationFactor)
            down, across = (float(side) / magnification for side in header.ImagerPixelSpacing)
    except (AttributeError, TypeError, ValueError, ZeroDivisionError):
        return None
    return across if 0 < across < math.inf and math.isclose(down, across, rel_tol=0.01) else None
