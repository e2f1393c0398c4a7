"""A defects model's network, made ready for tracing."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor, nn

from mlworker.eafnet.model import Model
from mlworker.export.tracing import Traceable
from mlworker.folding import fold_batch_norms


class Boxes(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, canvases: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        cells = self.network(canvases)
        return cells.logits.sigmoid(), cells.boxes, cells.descriptor


def networks_of(path: Path, options: Mapping[str, Any]) -> tuple[dict[str, Traceable], dict[str, Any]]:
    model = Model.load(path)
    fold_batch_norms(model.network)
    canvas = model.config.canvas
    examples = np.random.default_rng(0).integers(
        256, size=(2, 1, canvas.height, canvas.width, 3), dtype=np.uint8
    )
    settings = asdict(model.config) | {"tta": options.get("tta", True)}
    return {"boxes": Traceable(Boxes(model.network), list(examples))}, settings
