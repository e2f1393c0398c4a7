"""What `platemark doctor` finds about the device and the weights. It downloads nothing."""

import shutil
from collections.abc import Iterator

import torch

from labeling.findings import Finding
from mlworker.device import device_fault, device_name, wanted_device
from mlworker.eafnet.network import PRESETS
from mlworker.mdcnext.network.presets import PAPER
from mlworker.mdcnext.scan import has_mamba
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
        device = wanted_device()
    except RuntimeError:
        return Finding("device", "PLATEMARK_DEVICE names no device.", "Set it to cpu, cuda or cuda:1.")
    if fault := device_fault(device):
        return Finding(
            "device",
            f"The CPU is used, because {device} failed its first call: {fault}",
            "Install a torch that supports this card and its driver, or set PLATEMARK_DEVICE to cpu.",
        )
    if not torch.cuda.is_available() and shutil.which("nvidia-smi"):
        return Finding("device", "CPU. An NVIDIA driver is installed, but this torch can use no card.")
    if device.type == "cuda":
        scan = "the kernel of mamba-ssm" if has_mamba(device) else "the portable scan"
        return Finding("device", f"{device_name(device)}, with {scan}")
    return Finding("device", device_name(device))
