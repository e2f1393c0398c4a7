"""Writing a station file."""

from pathlib import Path

from labeling.disk import whole_file
from labeling.inspection.limits import Setup
from labeling.inspection.station_file import StationFile
from mlworker.export.tracing import to_onnx
from mlworker.inference import weights_or_starter
from mlworker.recipe import kind_module


def export_model(setup: Setup, out: Path) -> None:
    """Nothing is written unless each network gives in ONNX Runtime what it gives in torch."""
    weights = weights_or_starter(setup.kind, setup.weights)
    networks, settings = kind_module(setup.kind, "export").networks_of(weights, setup.options)
    graphs = {name: to_onnx(network) for name, network in networks.items()}
    with whole_file(out) as file:
        StationFile(setup, settings, graphs).write(file)
