"""What one reading of one zone found."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from labeling.geometry.zones import Zone
from labeling.shapes import Shapes
from mlworker.mdcnext.predict.decoding import Decoded
from mlworker.mdcnext.predict.framing import Framed
from mlworker.mdcnext.predict.peaks import Map

# With fewer points of either polarity, or fainter ones on average, what was found is no stack.
FEWEST_PLATES, FAINTEST_STACK = 4, 0.45


@dataclass(frozen=True)
class Look:
    framed: Framed
    maps: Map
    features: NDArray[np.float32]
    decoded: Decoded
    uncertainty: float
    signals: dict[str, float]

    @property
    def zone(self) -> Zone:
        return self.framed.zone

    @cached_property
    def shapes(self) -> Shapes:
        """In the frame's pixels."""
        return {key: self.framed.crop.to_frame(points) for key, points in self.decoded.shapes.items()}

    @cached_property
    def is_stack(self) -> bool:
        rows = self.decoded.scores.values()
        return all(len(scores) >= FEWEST_PLATES and scores.mean() >= FAINTEST_STACK for scores in rows)

    @property
    def evidence(self) -> float:
        """About the number of clear plates in the weaker row. A doubtful point counts for nothing."""
        return min(float((2 * scores - 1).sum()) for scores in self.decoded.scores.values())
