"""Running exported networks, without torch."""

from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from labeling.errors import InputError
from labeling.inspection.limits import Setup
from labeling.inspection.station_file import StationFile
from mlworker.recipe import Predictor, kind_module


class OnnxNetwork:
    """Takes a batch and gives each output for it, as the torch network does."""

    def __init__(self, graph: bytes) -> None:
        options = onnxruntime.SessionOptions()
        # Threads that spin between runs would take the cores from decoding and from the other network.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def __call__(self, batch: NDArray[Any]) -> tuple[NDArray[np.float32], ...]:
        by_item = [self._session.run(None, {"input": np.ascontiguousarray(item[None])}) for item in batch]
        return tuple(map(np.concatenate, zip(*by_item, strict=True)))


def load_station_file(path: Path) -> tuple[Predictor, Setup]:
    saved = StationFile.read(path)
    try:
        networks = {name: OnnxNetwork(graph) for name, graph in saved.graphs.items()}
        return kind_module(saved.setup.kind, "portable").predictor_of(networks, saved.settings), saved.setup
    except Exception as error:  # ONNX Runtime's errors share no other base.
        raise InputError(
            "unusable_station_file",
            "{name} does not fit this version of Platemark ({cause}).",
            name=path.name,
            cause=repr(error),
        ) from error
