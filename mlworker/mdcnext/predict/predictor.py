"""From whole frames to endpoints. The networks are plain callables, so any runtime can serve them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np

from labeling.geometry.zones import CONDITIONS, Zone, bounds, clipped, corners
from labeling.imaging.pixels import Pixels
from labeling.imaging.tone import without_artefacts
from labeling.prediction import Prediction
from labeling.shapes import Coordinates, Region, Shapes, count
from mlworker.mdcnext.predict.attributes import suggested_attributes
from mlworker.mdcnext.predict.calibration import Calibration
from mlworker.mdcnext.predict.chains import decode_chains
from mlworker.mdcnext.predict.corrections import is_interference, with_lost_stack_found, without_repeats
from mlworker.mdcnext.predict.decoding import POLARITIES, decode_threshold
from mlworker.mdcnext.predict.framing import Framed, PitchFraming, PublishedFraming
from mlworker.mdcnext.predict.look import Look
from mlworker.mdcnext.predict.sequence import decode_sequence
from mlworker.mdcnext.predict.stacks import Output, PointNetwork, StackReader
from mlworker.zones.detector import Network, ZoneDetector, is_sure
from mlworker.zones.single import SingleZoneDetector

FEEDERS = 4
# A zone that the detector is this sure of is a stack, even if no plates can be read in it.
MISSED_STACK = 0.7
# The share of a dragged box's size by which it is enlarged on each side, since it is drawn in a hurry.
DRAG_SLACK = 0.3


class EndpointPredictor:
    """`locator` names what `locator_network` is, as a model file does: "zones", "zone" or "region".

    Crops of one size go to `point_network` together, up to `batch_pixels` of them.
    """

    def __init__(
        self,
        point_network: PointNetwork,
        locator_network: Network,
        locator: str,
        calibration: Calibration,
        decoder: str = "chain",
        batch_pixels: int = 0,
    ) -> None:
        self.threshold, self.batch_pixels = calibration.threshold, batch_pixels
        if locator == "zones":
            framing = PitchFraming(ZoneDetector(locator_network))
            reader = StackReader(
                point_network, framing, partial(decode_sequence, costs=calibration.costs), True
            )
        elif locator == "zone":
            reader = StackReader(
                point_network, PitchFraming(SingleZoneDetector(locator_network)), decode_chains, False
            )
        else:  # The authors' crops have no fixed direction or pitch, which our decoders rely on.
            reader = StackReader(point_network, PublishedFraming(locator_network), decode_threshold, False)
        self.reader = replace(reader, decode=decode_threshold) if decoder == "threshold" else reader

    def predict(self, images: Sequence[Pixels]) -> list[Prediction]:
        images = [without_artefacts(pixels) for pixels in images]
        if self.batch_pixels:
            with ThreadPoolExecutor(FEEDERS) as feeders:
                frames = list(feeders.map(self.reader.framing.frame, images))
        else:
            frames = [self.reader.framing.frame(pixels) for pixels in images]
        outputs: list[list[Output]] = [[] for _ in images]
        for batch in self._batches(frames):
            results = self.reader.network(np.stack([framed.crop.image for _, framed in batch]))
            for (index, framed), logits, features in zip(batch, *results, strict=True):
                outputs[index].append(Output(framed, logits, features))
        return [
            self._prediction(pixels, self.reader.read_all(pixels, of_frame))
            for pixels, of_frame in zip(images, outputs, strict=True)
        ]

    def predict_in(self, pixels: Pixels, region: Region) -> Prediction:
        """The points of the stack that someone has dragged a box round."""
        slack = DRAG_SLACK * np.ptp(corners(region), axis=0) * [[-1], [1]]
        start, end = (corners(region) + slack).clip(0, pixels.shape[1::-1]).astype(int)
        start = np.minimum(start, np.maximum(end - 1, 0))
        [found] = self.predict([pixels[start[1] : max(end[1], 1), start[0] : max(end[0], 1)]])
        shapes = {key: points + start for key, points in found.shapes.items()}
        # Plates of a neighbouring stack may show in the slack.
        inside = {key: _within(points, corners(region) + slack / 3) for key, points in shapes.items()}
        return replace(
            found,
            shapes={key: points[inside[key]] for key, points in shapes.items()},
            scores={key: scores[inside[key]] for key, scores in found.scores.items()},
            region=region,
        )

    def _batches(self, frames: Sequence[Sequence[Framed]]) -> Iterator[list[tuple[int, Framed]]]:
        """Only crops of one size go together: padding would make an answer depend on its neighbours."""
        by_size = defaultdict(list)
        for index, of_frame in enumerate(frames):
            for framed in of_frame:
                by_size[framed.crop.image.shape].append((index, framed))
        for (height, width), crops in by_size.items():
            size = max(self.batch_pixels // (height * width), 1)
            yield from (crops[start : start + size] for start in range(0, len(crops), size))

    def _prediction(self, pixels: Pixels, looks: Sequence[Look]) -> Prediction:
        """A frame is as uncertain as its least certain stack."""
        size, kept = np.array(pixels.shape[1::-1]), looks
        if self.reader.is_thorough:
            looks = without_repeats(with_lost_stack_found(self.reader, pixels, looks))
            kept = [look for look in looks if _is_measured(look, looks)]
        shapes, scores = {}, {}
        for key in POLARITIES:
            points = np.concatenate([np.empty((0, 2)), *(look.shapes[key] for look in kept)])
            # A crop may reach past the frame, where there is nothing to find.
            inside = _within(points, size * [[0], [1]])
            shapes[key] = points[inside]
            scores[key] = np.concatenate([np.empty(0), *(look.decoded.scores[key] for look in kept)])[inside]
        problems = _problems(looks)
        if not kept:
            features = looks[0].features.copy()
            return Prediction(
                shapes, scores, 1.0, features=features, problems=problems, threshold=self.threshold
            )
        worst = max(kept, key=lambda look: look.uncertainty)
        regions = [corners(_holding(look.zone.region, look.shapes)) for look in kept]
        return Prediction(
            shapes,
            scores,
            1.0 if "unmeasured_stack" in problems else worst.uncertainty,
            region=clipped(bounds(np.concatenate(regions)), *size),
            signals=worst.signals,
            features=worst.features.copy(),
            problems=problems,
            attributes=suggested_attributes(worst, looks, size) if self.reader.is_thorough else frozenset(),
            threshold=self.threshold,
        )


def _is_measured(look: Look, looks: Sequence[Look]) -> bool:
    return look.is_stack and not is_interference(look, looks)


def _problems(looks: Sequence[Look]) -> tuple[str, ...]:
    measured, others = (
        [look.zone for look in looks if _is_measured(look, looks) == wanted] for wanted in (True, False)
    )
    zones = measured or [zone for zone in others if is_sure(zone)]
    conditions = {max(CONDITIONS, key=zone.conditions.__getitem__) for zone in zones}
    spoiled = tuple(sorted(conditions - {"ok", "blank"}))
    if not measured:
        return spoiled or ("no_cell",)
    # A frame is exposed as a whole, so a burnt zone beside a sound one is some part of the station.
    is_missed = any(zone.conditions["ok"] + zone.conditions["cut_off"] >= MISSED_STACK for zone in others)
    return spoiled + ("unmeasured_stack",) * is_missed


def _within(points: Coordinates, ends: Coordinates) -> np.ndarray:
    return (points == points.clip(*ends)).all(1)


def _holding(region: Region, shapes: Shapes) -> Region:
    """The zone as it was detected or, if that leaves points out, the zone around them."""
    if not count(shapes) or _within(np.concatenate(list(shapes.values())), corners(region)).all():
        return region
    return Zone.around(shapes).region
