"""Pretrained timm weights, from a folder on a closed network and otherwise from Hugging Face."""

import logging
import os
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from torch import nn

from labeling.errors import InputError

FOLDER_VARIABLE = "PLATEMARK_WEIGHTS"
HUB_FILE = "model.safetensors"
PROBE_SECONDS = 5


class WeightsUnavailable(InputError):
    pass


def pretrained_model(name: str, **options: Any) -> nn.Module:
    """`timm.create_model` with weights, for a full name such as `resnet50d.ra2_in1k`."""
    import timm  # It takes seconds, which callers of `weights_file` need not spend.

    # It warns of the classifier's weights whenever a backbone is built without one.
    logging.getLogger("timm.models._builder").setLevel(logging.ERROR)
    source = {"file": str(weights_file(name))}
    return timm.create_model(name, pretrained=True, pretrained_cfg_overlay=source, **options)


def local_weights(name: str) -> Path | None:
    if folder := os.environ.get(FOLDER_VARIABLE):
        for path in (Path(folder, f"{name}.safetensors"), Path(folder, name, HUB_FILE)):
            if path.is_file():
                return path
    cached = hub.try_to_load_from_cache(f"timm/{name}", HUB_FILE)
    return Path(cached) if isinstance(cached, str) else None


def weights_file(name: str) -> Path:
    if path := local_weights(name):
        return path
    repository = f"timm/{name}"
    try:
        # A firewall that drops packets would keep the download retrying for minutes.
        hub.get_session().head(hub.constants.ENDPOINT, timeout=PROBE_SECONDS)
        return Path(hub.hf_hub_download(repository, HUB_FILE))
    except Exception as error:  # The hub passes on its HTTP library's errors, which share no base.
        raise WeightsUnavailable(
            "weights_unavailable",
            "The pretrained weights {name} could not be downloaded. On a connected machine, save {address} "
            "as {name}.safetensors, put it in a folder on this one, and set {variable} to that folder.",
            name=name,
            address=f"https://huggingface.co/{repository}/resolve/main/{HUB_FILE}",
            variable=FOLDER_VARIABLE,
        ) from error
