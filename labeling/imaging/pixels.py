"""The one form that every decoded image takes."""

import numpy as np
from numpy.typing import NDArray

# Upright, white is bright, at the file's full depth: (height, width) grey or (height, width, 3) RGB.
# 16-bit files may use only part of their range, so scale by the data rather than by 65535.
Pixels = NDArray[np.uint8] | NDArray[np.uint16]
