"""Measures one stack: a first look, a wider one if that fell short, and further views if doubt remains."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from labeling.geometry.zones import Zone
from labeling.imaging.pixels import Pixels
from mlworker.mdcnext.predict.decoding import Decoder
from mlworker.mdcnext.predict.framing import Framed, Framing
from mlworker.mdcnext.predict.look import Look
from mlworker.mdcnext.predict.peaks import Map
from mlworker.mdcnext.predict.shadows import shadowed
from mlworker.mdcnext.predict.uncertainty import assess, filled_in, machined
from mlworker.mdcnext.predict.views import averaged, further_views
from mlworker.zones.detector import is_sure, sigmoid

# From crops of (batch, height, width) to logits of (batch, 2, height, width) and a descriptor of each crop.
PointNetwork = Callable[[NDArray[np.float32]], tuple[NDArray[np.float32], NDArray[np.float32]]]

# A stack gets further views when the decoder's margin is below this.
DOUBTFUL_MARGIN = 3.5
# A crop is widened up to so many times, for as long as that shows this many more clear plates.
MOST_WIDENINGS, MORE_PLATES = 4, 0.7
# Maps are cleared beyond the middle between two zones, in steps of this many pixels.
BORDER_STEP = 4


class Output(NamedTuple):
    """What the network made of a crop."""

    framed: Framed
    logits: Map
    features: NDArray[np.float32]


@dataclass(frozen=True)
class StackReader:
    """Plates nearer to one of the `others` than to the zone that is read are left to them."""

    network: PointNetwork
    framing: Framing
    decode: Decoder
    # Older model files find one stack and take no further views, so that they predict as they always did.
    is_thorough: bool

    def read_all(self, pixels: Pixels, outputs: Sequence[Output]) -> list[Look]:
        """A look at each zone of a frame."""
        sure = [output.framed.zone for output in outputs if is_sure(output.framed.zone)]
        looks = [self._read(output, sure) for output in outputs]
        # A zone that holds no stack must not take plates from one that does.
        stacks = [look.zone for look in looks if look.is_stack and is_sure(look.zone)]
        if stacks and len(stacks) < len(sure):
            looks = [
                self._read(output, stacks) if look.is_stack else look
                for output, look in zip(outputs, looks, strict=True)
            ]
        return [self.refined(pixels, look, stacks) for look in looks]

    def glance(self, framed: Framed, others: Sequence[Zone]) -> Look:
        [logits], [features] = self.network(framed.crop.image[None])
        return self._read(Output(framed, logits, features), others)

    def refined(self, pixels: Pixels, look: Look, others: Sequence[Zone]) -> Look:
        look = self._widened(pixels, look, others)
        if not (self.is_thorough and look.is_stack and look.decoded.margin < DOUBTFUL_MARGIN):
            return look
        crops = further_views(pixels, look.framed, look.decoded.shapes)
        views = [self.glance(Framed(crop, look.zone), others) for crop in crops]
        maps = averaged([(view.framed.crop, view.maps) for view in (look, *views)])
        return self._look(look.framed, maps, look.features, [view.decoded.counts for view in (look, *views)])

    def _read(self, output: Output, others: Sequence[Zone]) -> Look:
        return self._look(output.framed, _own(sigmoid(output.logits), output.framed, others), output.features)

    def _widened(self, pixels: Pixels, look: Look, others: Sequence[Zone]) -> Look:
        """Follows a stack that runs out of its crop. A part of a stack looks sound, so more plates win."""
        for _ in range(MOST_WIDENINGS):
            if not (framed := self.framing.widen(pixels, look.framed, look.decoded.shapes)):
                break
            wider = self.glance(framed, others)
            if not self.is_thorough or wider.evidence < look.evidence + MORE_PLATES:
                return min(look, wider, key=lambda one: one.uncertainty)
            look = wider
        return look

    def _look(
        self, framed: Framed, maps: Map, features: NDArray[np.float32], counts: Sequence[tuple[int, ...]] = ()
    ) -> Look:
        decoded = self.decode(maps, framed.crop.image)
        doubts = {"zone": 1 - framed.zone.conditions["ok"]}
        if self.is_thorough:
            doubts = {
                "zone": max(doubts["zone"], machined(decoded)),
                "views": sum(one != decoded.counts for one in counts) / max(len(counts), 1),
                "shadow": shadowed(decoded, framed.crop.image),
                "filled_in": filled_in(decoded),
            }
        return Look(framed, maps, features, decoded, *assess(decoded, maps, **doubts))


def _own(maps: Map, framed: Framed, zones: Sequence[Zone]) -> Map:
    crop, zone = framed
    others = [other for other in zones if other is not zone]
    if not others:
        return maps
    height, width = np.array(crop.image.shape) // BORDER_STEP
    places = crop.to_frame((np.indices((height, width))[::-1].reshape(2, -1).T + 0.5) * BORDER_STEP)
    is_own = zone.distances(places) <= np.min([other.distances(places) for other in others], 0)
    return maps * is_own.reshape(height, width).repeat(BORDER_STEP, 0).repeat(BORDER_STEP, 1)
