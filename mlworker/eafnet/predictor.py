"""The detector, with its network run by torch."""

import torch
from torch import nn

from mlworker.device import default_device, has_bfloat16, keep_freed_memory, mixed_precision
from mlworker.eafnet.canvas import Image
from mlworker.eafnet.detector import CPU_PASS_PIXELS, Detector, Floats
from mlworker.eafnet.model import Model
from mlworker.folding import fold_batch_norms

GPU_PASS_PIXELS = 2**23


class DefectPredictor(Detector):
    """Takes the model over. Untuned, it is the plain float32 network, kept as a reference."""

    def __init__(self, model: Model, tta: bool = True, tuned: bool = True) -> None:
        self.model, self.device = model, default_device()
        self.bfloat16 = tuned and has_bfloat16(self.device)
        model.network.to(self.device).eval()
        if tuned:
            keep_freed_memory()
            fold_batch_norms(model.network)
            model.network.to(memory_format=torch.channels_last)
        if self.bfloat16:
            for layer in model.network.modules():
                if isinstance(layer, nn.Conv2d):
                    layer.bfloat16()
        pass_pixels = GPU_PASS_PIXELS if self.device.type == "cuda" else CPU_PASS_PIXELS
        super().__init__(self._run, model.config, tta, pass_pixels)

    @torch.inference_mode()
    def _run(self, canvases: Image) -> tuple[Floats, Floats, Floats]:
        with mixed_precision(self.device, self.bfloat16):
            cells = self.model.network(torch.from_numpy(canvases).to(self.device))
        return cells.logits.sigmoid().cpu().numpy(), cells.boxes.cpu().numpy(), cells.descriptor.cpu().numpy()
