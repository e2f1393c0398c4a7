"""Runs a model's networks in torch, for the predictor."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from labeling.errors import InputError
from mlworker.device import default_device, has_bfloat16, keep_freed_memory, mixed_precision
from mlworker.folding import fold_batch_norms
from mlworker.layers import resized
from mlworker.mdcnext.model import Model
from mlworker.mdcnext.network.presets import PAPER
from mlworker.mdcnext.predict.decoding import Decoder, decode_threshold
from mlworker.mdcnext.predict.predictor import EndpointPredictor
from mlworker.zones.crops import Image
from mlworker.zones.detector import sigmoid

CHOICES: dict[str, tuple[Any, ...]] = {
    "decoder": ("chain", "threshold"),
    "tta": (False, True),
    "scan_directions": (1, 4),
    "precision": ("auto", "float32", "bfloat16"),
}
TTA_SCALES = (0.75, 1.0, 1.25)
# More than bfloat16 moves a logit. A crop whose counts a shift of this size would change is run again.
ROUNDING = 0.3
GPU_BATCH_PIXELS = 2_000_000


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
                    "bad_option",
                    "{name} cannot be {value}. Choose one of: {choices}.",
                    name=name,
                    value=repr(value),
                    choices=[str(choice) for choice in CHOICES[name]],
                )
        return cls(**chosen)


def torch_predictor(model: Model, options: Options) -> EndpointPredictor:
    """Takes the model over: its networks are moved and folded in place."""
    keep_freed_memory()
    points, batch_pixels = PointRunner(model, options), GPU_BATCH_PIXELS * (default_device().type != "cpu")
    predictor = EndpointPredictor(
        points,
        LocatorRunner(model.locator),
        model.locator_name,
        model.calibration,
        options.decoder,
        batch_pixels,
    )
    points.decode = predictor.reader.decode
    return predictor


class LocatorRunner:
    def __init__(self, network: nn.Module) -> None:
        fold_batch_norms(network)
        self.network = network.to(default_device()).to(memory_format=torch.channels_last)

    @torch.inference_mode()
    def __call__(self, image: Image) -> NDArray[np.float32]:
        return self.network(torch.from_numpy(image)[None, None].to(default_device()))[0].cpu().numpy()


class PointRunner:
    # Tells whether a crop is a close call.
    decode: Decoder = staticmethod(decode_threshold)

    def __init__(self, model: Model, options: Options) -> None:
        self.device, self.tta = default_device(), options.tta
        self.network = model.points.to(self.device)
        self.network.set_scan_directions(options.scan_directions)
        self.network.fold()
        # The authors trained on crops mirrored left to right, and we on crops mirrored top to bottom.
        self.mirrored_axis = -1 if model.locator_name == "region" else -2
        # On a CPU the small presets gain too little to pay for the check and the reruns.
        pays = self.device.type == "cuda" or self.network.preset is PAPER
        wanted = options.precision == "bfloat16" or (options.precision == "auto" and pays)
        self.bfloat16 = wanted and has_bfloat16(self.device)

    @torch.inference_mode()
    def __call__(self, crops: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        inputs = torch.from_numpy(crops)[:, None].to(self.device)
        logits, features = self._forward(inputs, self.bfloat16)
        close = [
            row for row, crop in enumerate(crops) if self.bfloat16 and self._is_close_call(logits[row], crop)
        ]
        if close:
            logits[close], features[close] = self._forward(inputs[close], bfloat16=False)
        return logits.numpy(), features.numpy()

    def _forward(self, inputs: Tensor, bfloat16: bool) -> tuple[Tensor, Tensor]:
        with mixed_precision(self.device, bfloat16):
            outputs = self.network(inputs)
            logits = self._augmented(inputs, outputs.refined) if self.tta else outputs.refined
        return logits.cpu().contiguous(), outputs.features.cpu()

    def _augmented(self, inputs: Tensor, plain: Tensor) -> Tensor:
        size, axis = inputs.shape[2:], self.mirrored_axis
        views = []
        for scale in TTA_SCALES:
            scaled = resized(inputs, [round(side * scale) for side in size])
            straight = plain if scale == 1 else self.network(scaled).refined
            mirrored = self.network(scaled.flip(axis)).refined.flip(axis)
            views.append(resized((straight + mirrored) / 2, size))
        return torch.stack(views).mean(0)

    def _is_close_call(self, logits: Tensor, crop: Image) -> bool:
        shifted = (sigmoid(logits.numpy() + shift) for shift in (-ROUNDING, 0, ROUNDING))
        return len({self.decode(maps, crop).counts for maps in shifted}) > 1
