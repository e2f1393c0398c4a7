"""What `platemark doctor` finds about the device and the weights. It downloads nothing."""

import shutil
from collections.abc import Iterator

import torch

from labeling.findings import Finding
from mlworker.device import default_device, device_name
from mlworker.eafnet.network import PRESETS
from mlworker.mdcnext.network.presets import PAPER
from mlworker.pretrained import FOLDER_VARIABLE, local_weights
from mlworker.screening.features import WEIGHTS

PURPOSES = {
    WEIGHTS: "finding duplicates",
    PRESETS["standard"].backbone: "training on defects",
    str(PAPER.imagenet): "the paper preset",
}


def findings() -> Iterator[Finding]:
    yield _device()
    for name, purpose in PURPOSES.items():
        if path := local_weights(name):
            yield Finding("weights", f"{name} is at {path}")
        else:
            yield Finding(
                "weights",
                f"{name} is downloaded when it is first needed, for {purpose}. "
                f"On a closed network, put it in the folder that {FOLDER_VARIABLE} names.",
            )


def _device() -> Finding:
    try:
        device = default_device()
        torch.ones(2, device=device).sum().item()
    except (RuntimeError, AssertionError) as error:
        cause = str(error).strip().partition("\n")[0]
        return Finding("device", f"It cannot be used: {cause}", "Correct PLATEMARK_DEVICE, or set it to cpu.")
    if not torch.cuda.is_available() and shutil.which("nvidia-smi"):
        return Finding("device", "CPU. An NVIDIA driver is installed, but this torch can use no card.")
    return Finding("device", device_name(device))
