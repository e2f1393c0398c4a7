"""Measures one stack: a first look, a wider one if that fell short, and further views if doubt remains."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from labeling.geometry.zones import Zone
from labeling.imaging.pixels import Pixels
from labeling.shapes import Shapes
from mlworker.mdcnext.predict.decoding import Decoded, Decoder
from mlworker.mdcnext.predict.framing import Framed, Framing
from mlworker.mdcnext.predict.peaks import Map
from mlworker.mdcnext.predict.uncertainty import assess, machined, shadowed
from mlworker.mdcnext.predict.views import averaged, further_views
from mlworker.zones.crops import Crop
from mlworker.zones.detector import sigmoid

# From crops of (batch, height, width) to logits of (batch, 2, height, width) and a descriptor of each crop.
PointNetwork = Callable[[NDArray[np.float32]], tuple[NDArray[np.float32], NDArray[np.float32]]]

# A stack gets further views when the decoder's margin is below this.
DOUBTFUL_MARGIN = 3.5
# With fewer points of either polarity, or fainter ones on average, what was found is no stack.
FEWEST_PLATES, FAINTEST_STACK = 4, 0.45
# Maps are cleared beyond the middle between two zones, in steps of this many pixels.
BORDER_STEP = 4


@dataclass(frozen=True)
class Look:
    framed: Framed
    maps: Map
    features: NDArray[np.float32]
    decoded: Decoded
    uncertainty: float
    signals: dict[str, float]

    @property
    def shapes(self) -> Shapes:
        return {key: self.framed.crop.to_frame(points) for key, points in self.decoded.shapes.items()}

    @property
    def is_stack(self) -> bool:
        rows = self.decoded.scores.values()
        return all(len(scores) >= FEWEST_PLATES and scores.mean() >= FAINTEST_STACK for scores in rows)


@dataclass(frozen=True)
class StackReader:
    network: PointNetwork
    framing: Framing
    decode: Decoder
    # Older model files take no further views and have fewer doubts, so that they predict as they always did.
    is_thorough: bool

    def read(
        self,
        pixels: Pixels,
        framed: Framed,
        logits: Map,
        features: NDArray[np.float32],
        others: Sequence[Zone],
    ) -> Look:
        """From the network's output for the first crop. Plates nearer to one of the `others` are theirs."""
        look = self._look(framed, _own(sigmoid(logits), framed.crop, framed.zone, others), features)
        if wider := self.framing.widen(pixels, framed, look.decoded.shapes):
            second = self._look(wider, *self._run(wider.crop, wider.zone, others))
            look = min(look, second, key=lambda one: one.uncertainty)
        if not (self.is_thorough and look.is_stack and look.decoded.margin < DOUBTFUL_MARGIN):
            return look

        crops = further_views(pixels, look.framed, look.decoded.shapes)
        views = [(crop, self._run(crop, framed.zone, others)[0]) for crop in crops]
        counts = [look.decoded.counts, *(self.decode(maps, crop.image).counts for crop, maps in views)]
        return self._look(
            look.framed, averaged([(look.framed.crop, look.maps), *views]), look.features, counts
        )

    def _run(self, crop: Crop, zone: Zone, others: Sequence[Zone]) -> tuple[Map, NDArray[np.float32]]:
        [logits], [features] = self.network(crop.image[None])
        return _own(sigmoid(logits), crop, zone, others), features

    def _look(
        self, framed: Framed, maps: Map, features: NDArray[np.float32], counts: Sequence[tuple[int, ...]] = ()
    ) -> Look:
        decoded = self.decode(maps, framed.crop.image)
        disagreement = sum(one != decoded.counts for one in counts) / max(len(counts), 1)
        zone_doubt, shadow = 1 - framed.zone.conditions["ok"], 0.0
        if self.is_thorough:
            zone_doubt, shadow = max(zone_doubt, machined(decoded)), shadowed(decoded, framed.crop.image)
        uncertainty, signals = assess(decoded, maps, zone_doubt, disagreement, shadow)
        return Look(framed, maps, features, decoded, uncertainty, signals)


def _own(maps: Map, crop: Crop, zone: Zone, others: Sequence[Zone]) -> Map:
    if not others:
        return maps
    height, width = np.array(crop.image.shape) // BORDER_STEP
    places = crop.to_frame((np.indices((height, width))[::-1].reshape(2, -1).T + 0.5) * BORDER_STEP)
    is_own = zone.distances(places) <= np.min([other.distances(places) for other in others], 0)
    return maps * is_own.reshape(height, width).repeat(BORDER_STEP, 0).repeat(BORDER_STEP, 1)
