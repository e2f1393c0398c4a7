"""From whole frames to endpoints."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from labeling.errors import InputError
from labeling.geometry.zones import Zone, clipped, corners
from labeling.imaging.pixels import Pixels
from labeling.prediction import Prediction
from labeling.shapes import Region, Shapes
from mlworker.device import default_device, has_bfloat16, keep_freed_memory, mixed_precision
from mlworker.mdcnext.decoding import DECODERS
from mlworker.mdcnext.framing import Framed, Framing, PitchFraming, PublishedFraming
from mlworker.mdcnext.layers import resized
from mlworker.mdcnext.model import Model
from mlworker.mdcnext.presets import PAPER
from mlworker.mdcnext.region_network import RegionNet
from mlworker.mdcnext.uncertainty import assess

CHOICES: dict[str, tuple[Any, ...]] = {
    "decoder": tuple(DECODERS),
    "tta": (False, True),
    "scan_directions": (1, 4),
    "precision": ("auto", "float32", "bfloat16"),
}
TTA_SCALES = (0.75, 1.0, 1.25)
# More than bfloat16 moves a logit. A crop whose counts a shift of this size would change is run again.
ROUNDING = 0.3
GPU_BATCH_PIXELS, GPU_FEEDERS = 2_000_000, 4


@dataclass(frozen=True)
class Options:
    decoder: str = "chain"
    # Average over a mirror image and three scales, as the authors do, at six times the cost.
    tta: bool = False
    scan_directions: int = 1
    precision: str = "auto"

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Options":
        chosen = {name: options[name] for name in CHOICES if name in options}
        for name, value in chosen.items():
            if value not in CHOICES[name]:
                raise InputError(
                    f"{name} cannot be {value!r}. Choose one of: {', '.join(map(str, CHOICES[name]))}."
                )
        return cls(**chosen)


class EndpointPredictor:
    """Takes the model over: its networks are moved and folded in place."""

    def __init__(self, model: Model, options: Options) -> None:
        keep_freed_memory()
        self.device, self.tta = default_device(), options.tta
        self.network = model.points.to(self.device)
        self.network.set_scan_directions(options.scan_directions)
        self.network.fold()
        locator = model.locator.to(self.device)
        self.framing: Framing
        if isinstance(locator, RegionNet):
            # Their crops have no fixed direction or pitch, which the chains rely on.
            self.framing, self.decode = PublishedFraming(locator), DECODERS["threshold"]
        else:
            self.framing, self.decode = PitchFraming(locator), DECODERS[options.decoder]
        # On a CPU the small presets gain too little to pay for the check and the reruns.
        pays = self.device.type == "cuda" or self.network.preset is PAPER
        wanted = options.precision == "bfloat16" or (options.precision == "auto" and pays)
        self.bfloat16 = wanted and has_bfloat16(self.device)

    def predict(self, images: Sequence[Pixels]) -> list[Prediction]:
        if self.device.type == "cpu":
            frames = [self.framing.frame(pixels) for pixels in images]
        else:
            with ThreadPoolExecutor(GPU_FEEDERS) as feeders:
                frames = list(feeders.map(self.framing.frame, images))
        predictions = {}
        for batch in self._batches(frames):
            crops = np.stack([frames[index].crop.image for index in batch])
            for index, logits, features in zip(batch, *self.run(crops), strict=True):
                predictions[index] = self._prediction(images[index], frames[index], logits, features)
        return [
            self._reconsidered(*pair, predictions[index])
            for index, pair in enumerate(zip(images, frames, strict=True))
        ]

    @torch.inference_mode()
    def run(self, crops: NDArray[np.float32]) -> tuple[Tensor, Tensor]:
        """Logits and descriptors, on the CPU, for crops of (batch, height, width)."""
        inputs = torch.from_numpy(crops)[:, None].to(self.device)
        logits, features = self._forward(inputs, self.bfloat16)
        close = [row for row, maps in enumerate(logits) if self.bfloat16 and self._is_close_call(maps)]
        if close:
            logits[close], features[close] = self._forward(inputs[close], bfloat16=False)
        return logits, features

    def _reconsidered(self, pixels: Pixels, framed: Framed, first: Prediction) -> Prediction:
        """The surer of this and a look at a wider crop, where the zone may have been drawn short."""
        if not (wider := self.framing.widen(pixels, framed, first.shapes)):
            return first
        [logits], [features] = self.run(wider.crop.image[None])
        second = self._prediction(pixels, wider, logits, features)
        return second if second.uncertainty < first.uncertainty else first

    def _batches(self, frames: Sequence[Framed]) -> Iterator[list[int]]:
        """Only crops of one size go together: padding would make an answer depend on its neighbours."""
        by_size = defaultdict(list)
        for index, framed in enumerate(frames):
            by_size[framed.crop.image.shape].append(index)
        for (height, width), indices in by_size.items():
            size = 1 if self.device.type == "cpu" else max(GPU_BATCH_PIXELS // (height * width), 1)
            yield from (indices[start : start + size] for start in range(0, len(indices), size))

    def _forward(self, inputs: Tensor, bfloat16: bool) -> tuple[Tensor, Tensor]:
        with mixed_precision(self.device, bfloat16):
            outputs = self.network(inputs)
            logits = self._augmented(inputs, outputs.refined) if self.tta else outputs.refined
        return logits.cpu().contiguous(), outputs.features.cpu()

    def _augmented(self, inputs: Tensor, plain: Tensor) -> Tensor:
        size, axis = inputs.shape[2:], self.framing.mirrored_axis
        views = []
        for scale in TTA_SCALES:
            scaled = resized(inputs, [round(side * scale) for side in size])
            both = (plain if scale == 1 else self.network(scaled).refined) + (
                self.network(scaled.flip(axis)).refined.flip(axis)
            )
            views.append(resized(both / 2, size))
        return torch.stack(views).mean(0)

    def _is_close_call(self, logits: Tensor) -> bool:
        counts = {
            self.decode((logits + shift).sigmoid().numpy()).counts for shift in (-ROUNDING, 0, ROUNDING)
        }
        return len(counts) > 1

    def _prediction(self, pixels: Pixels, framed: Framed, logits: Tensor, features: Tensor) -> Prediction:
        maps = logits.sigmoid().numpy()
        decoded = self.decode(maps)
        uncertainty, signals = assess(decoded, maps, framed.doubt)
        size = np.array(pixels.shape[1::-1])
        shapes, scores = {}, {}
        for key, in_crop in decoded.shapes.items():
            points = framed.crop.to_frame(in_crop)
            # A crop may reach past the frame, where there is nothing to find.
            inside = ((points >= 0) & (points <= size)).all(1)
            shapes[key], scores[key] = points[inside], decoded.scores[key][inside]
        return Prediction(
            shapes,
            scores,
            uncertainty,
            region=clipped(_holding(framed.region, shapes), *size),
            signals=signals,
            features=features.numpy().copy(),
        )


def _holding(region: Region, shapes: Shapes) -> Region:
    """The zone as it was detected or, if that leaves points out, the zone around them."""
    points = np.concatenate(list(shapes.values()))
    return region if (points == points.clip(*corners(region))).all() else Zone.around(shapes).region
