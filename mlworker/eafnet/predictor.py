"""From photographs to boxes."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from labeling.imaging.pixels import Pixels
from labeling.kinds.defects import sides
from labeling.prediction import Prediction
from labeling.shapes import Shapes
from mlworker.device import default_device, has_bfloat16, keep_freed_memory, mixed_precision
from mlworker.eafnet.canvas import Image
from mlworker.eafnet.decoding import DECISION, decode, doubt
from mlworker.eafnet.model import Model
from mlworker.folding import fold_batch_norms

# The axes that each view mirrors: 0 is y and 1 is x.
VIEWS = ((), (0, 1))
# On a CPU, larger passes fall out of the cache.
PASS_PIXELS = {"cpu": 2**19, "cuda": 2**23}
LEAST_SIDE = 0.5


class DefectPredictor:
    """Takes the model over. Untuned, it is the plain float32 network, kept as a reference."""

    def __init__(self, model: Model, tta: bool = True, tuned: bool = True) -> None:
        self.model, self.device = model, default_device()
        self.views = VIEWS if tta else VIEWS[:1]
        self.bfloat16 = tuned and has_bfloat16(self.device)
        model.network.to(self.device)
        if tuned:
            keep_freed_memory()
            fold_batch_norms(model.network)
            model.network.to(memory_format=torch.channels_last)
        if self.bfloat16:
            for layer in model.network.modules():
                if isinstance(layer, nn.Conv2d):
                    layer.bfloat16()

    @torch.inference_mode()
    def predict(self, images: Sequence[Pixels]) -> list[Prediction]:
        canvas = self.model.canvas
        most = PASS_PIXELS.get(self.device.type, PASS_PIXELS["cpu"])
        size = max(most // (canvas.width * canvas.height * len(self.views)), 1)
        return [
            prediction
            for start in range(0, len(images), size)
            for prediction in self._predict_together(images[start : start + size])
        ]

    def _predict_together(self, images: Sequence[Pixels]) -> list[Prediction]:
        fitted = [self.model.canvas.fit(pixels) for pixels in images]
        views = [self.model.canvas.pad(np.flip(image, axes)) for image in fitted for axes in self.views]
        with mixed_precision(self.device, self.bfloat16):
            cells = self.model.network(torch.from_numpy(np.stack(views)).to(self.device))
        by_image = (
            part.cpu().split(len(self.views))
            for part in (cells.logits.sigmoid(), cells.boxes, cells.descriptor)
        )
        return [self._prediction(*parts) for parts in zip(images, fitted, *by_image, strict=True)]

    def _prediction(
        self, pixels: Pixels, fitted: Image, scores: Tensor, boxes: Tensor, features: Tensor
    ) -> Prediction:
        # As shares of the photograph's sides, in which mirroring is one minus.
        shares = (boxes / torch.tensor(fitted.shape[1::-1] * 2)).clamp(0, 1)
        for view, axes in zip(shares, self.views, strict=True):
            for axis in axes:
                view[:, 1 - axis :: 2] = 1 - view[:, 1 - axis :: 2].flip(1)
        found = decode(scores, shares)
        size = pixels.shape[1::-1] * 2
        rows = np.column_stack([found.boxes.double().numpy().clip(0, 1) * size, found.scores.double()])
        real = (sides(rows[:, :4]) >= LEAST_SIDE).all(1)
        shown = rows[:, 4] >= DECISION

        def by_class(chosen: NDArray[np.bool_]) -> Shapes:
            groups = {
                key: rows[chosen & (found.labels.numpy() == n)] for n, key in enumerate(self.model.classes)
            }
            return {key: group for key, group in groups.items() if len(group)}

        decided = by_class(real & shown)
        uncertainty, signals = doubt(rows[real, 4])
        return Prediction(
            shapes={key: group[:, :4] for key, group in decided.items()},
            scores={key: group[:, 4] for key, group in decided.items()},
            uncertainty=uncertainty,
            signals=signals,
            features=features.mean(0).numpy(),
            doubtful=by_class(real & ~shown),
            problems=() if self.model.has_learned else ("no_skill",),
        )
