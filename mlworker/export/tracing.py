"""From a torch network to an ONNX graph that is known to give the same outputs."""

import io
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnx.inliner
import onnx.parser
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from labeling.errors import InputError
from mlworker.export.runtime import OnnxNetwork

OPSET = 20
# As a share of an output's largest value. Rounding alone gives about a hundredth of this.
TOLERANCE = 1e-3


@dataclass(frozen=True)
class Traceable:
    """A network of one input and a tuple of outputs, for batches of one."""

    network: nn.Module
    # The first is traced, and all are checked. The axes on which they differ may have any length.
    examples: Sequence[NDArray[Any]]


class OnnxScan(torch.autograd.Function):
    """Stands in for the selective scan while tracing, which would unroll its loops for one length."""

    @staticmethod
    def forward(ctx: Any, u: Tensor, *others: Tensor) -> Tensor:
        return u.clone()

    @staticmethod
    def symbolic(graph: Any, u: Any, *others: Any) -> Any:
        return graph.op("platemark::SelectiveScan", u, *others).setType(u.type())


@torch.no_grad()
def to_onnx(source: Traceable) -> bytes:
    """Takes the network over: its scans no longer work in torch afterwards."""
    network = source.network.eval().requires_grad_(False)
    expected = [[part.numpy() for part in network(torch.from_numpy(example))] for example in source.examples]
    graph = _traced(network, source.examples)
    exported = OnnxNetwork(graph)
    for example, outputs in zip(source.examples, expected, strict=True):
        if not all(map(_agree, exported(example), outputs)):
            raise InputError(
                "export_differs", "The model gives other outputs in ONNX Runtime, so it was not exported."
            )
    return graph


def _traced(network: nn.Module, examples: Sequence[NDArray[Any]]) -> bytes:
    for module in network.modules():
        if hasattr(module, "recurrence"):
            module.recurrence = OnnxScan.apply
    for operator, translation in TRANSLATIONS.items():
        torch.onnx.register_custom_op_symbolic(operator, translation, OPSET)
    free_axes = np.flatnonzero(np.ptp([example.shape for example in examples], axis=0)).tolist()
    written: Any = io.BytesIO()
    # The tracer takes a second where the newer exporter takes a minute. The check makes up for its warnings.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            (torch.from_numpy(examples[0]),),
            written,
            input_names=["input"],
            dynamic_axes={"input": free_axes},
            opset_version=OPSET,
            dynamo=False,
        )
    model = onnx.load_from_string(written.getvalue())
    functions = Path(__file__).with_name("selective_scan.onnxtxt").read_text(encoding="utf-8")
    model.functions.extend(
        onnx.parser.parse_model(f"<ir_version: 9> none () => () {{}} {functions}").functions
    )
    return onnx.inliner.inline_local_functions(model).SerializeToString()


def _agree(found: NDArray[Any], expected: NDArray[Any]) -> bool:
    allowed = TOLERANCE * max(float(np.abs(expected).max()), 1)
    return found.shape == expected.shape and bool(np.abs(found - expected).max() <= allowed)


def _last_axes_swapped(graph: Any, x: Any) -> Any:
    return graph.op("Transpose", x, perm_i=[0, 2, 1])


def _product_added(graph: Any, x: Any, first: Any, second: Any, _scale: Any) -> Any:
    return graph.op("Add", x, graph.op("Mul", first, second))


def _rows_in_stable_order(graph: Any, x: Any, *_options: Any) -> Any:
    """TopK keeps equal values in their order."""
    length = graph.op("Shape", x, start_i=1)
    return graph.op("TopK", x, length, axis_i=1, largest_i=0, outputs=2)[1]


# Operators that the tracer lacks, as far as our networks use them.
TRANSLATIONS: dict[str, Callable[..., Any]] = {
    "aten::mT": _last_axes_swapped,
    "aten::addcmul": _product_added,
    "aten::argsort": _rows_in_stable_order,
}
