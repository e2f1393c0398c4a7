"""An endpoints model's networks, made ready for tracing."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor, nn

from labeling.errors import InputError
from mlworker.export.tracing import Traceable
from mlworker.folding import fold_batch_norms
from mlworker.mdcnext.predict.runner import Options
from mlworker.mdcnext.recipe import read_model_file

# A trace keeps only the padding that its example needs. The first size needs it at every level.
CROP_SIZES = ((72, 152), (128, 250))
VIEW_SIZES = ((224, 288), (320, 256))


class Points(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        outputs = self.network(crops[:, None])
        return outputs.refined, outputs.features


class Locator(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, views: Tensor) -> tuple[Tensor]:
        return (self.network(views[:, None]),)


def networks_of(path: Path, options: Mapping[str, Any]) -> tuple[dict[str, Traceable], dict[str, Any]]:
    chosen = Options.of(options)
    if chosen.tta:
        raise InputError(
            "averaging_not_exported",
            "A station cannot average over flips and scales. Use a model that has this option switched off.",
        )
    model = read_model_file(path)
    model.points.set_scan_directions(chosen.scan_directions)
    model.points.fold()
    fold_batch_norms(model.locator)
    rng = np.random.default_rng(0)
    networks = {
        "points": Traceable(
            Points(model.points), [rng.random((1, *size), np.float32) for size in CROP_SIZES]
        ),
        "locator": Traceable(
            Locator(model.locator), [rng.random((1, *size), np.float32) for size in VIEW_SIZES]
        ),
    }
    settings = {
        "locator": model.locator_name,
        "calibration": asdict(model.calibration),
        "decoder": chosen.decoder,
    }
    return networks, settings
