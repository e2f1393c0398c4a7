"""Reading the authors' MDCNeXt.pth and PBD5K_Crop.pth into our own networks, by a table of names."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TypeVar

import torch
from torch import Tensor, nn

from labeling.errors import InputError
from labeling.imaging.tone import to_grey
from labeling.simulation.products import Product
from labeling.simulation.radiographs import simulate
from mlworker.mdcnext.model import Model
from mlworker.mdcnext.network.points import MDCNeXt
from mlworker.mdcnext.network.presets import PAPER
from mlworker.mdcnext.network.region import RegionNet
from mlworker.mdcnext.predict.framing import squeezed_crop

Network = TypeVar("Network", bound=nn.Module)
# The start of one of our tensor names -> the start of theirs.
Names = dict[str, str]

POINTS_FILE, REGION_FILE = "MDCNeXt.pth", "PBD5K_Crop.pth"

_PYRAMID = {"reduce": "down_conv", "whole": "conv5", "fuse": "fuse"} | {
    f"branches.{index}": f"conv{index + 1}" for index in range(4)
}
_BLOCK = {"embed": "patch_embedding.proj", "norm": "layers.0.norm", "final_norm": "norm_f"} | {
    ours: f"layers.0.mixer.{theirs}"
    for ours, theirs in {
        "enter": "in_proj",
        "filter": "conv2d",
        "kernels": "conv2d.weight",
        "biases": "conv2d.bias",
        "attention.0": "pin_proj",
        "attention.1": "conv2d.attention.fc1",
        "attention.3": "conv2d.attention.fc2",
        "scan.select": "x_proj",
        "scan.step.weight": "dt_projs_weight",
        "scan.step.bias": "dt_projs_bias",
        "scan.log_rates": "A_log",
        "scan.skip": "D",
        "scan.norm": "out_norm",
        "leave": "out_proj",
    }.items()
}


def _nested(ours: str, theirs: str, names: Names) -> Names:
    return {f"{ours}.{key}": f"{theirs}.{value}" for key, value in names.items()}


POINT_NAMES: Names = {
    "backbone": "encoder.bkbone",
    **{f"reduce.{index}": f"encoder.dem{index + 1}" for index in range(4)},
    **{f"reduce_prompt.{index}": f"encoder.dem{index + 1}_p" for index in range(4)},
    **_nested("reduce.4", "encoder.aspp_x", _PYRAMID),
    **_nested("reduce_prompt.4", "encoder.aspp_p", _PYRAMID),
    **{k: v for i in range(5) for k, v in _nested(f"pfssm.{i}", f"pfsm.mamba{i + 1}", _BLOCK).items()},
    **{f"top_down.{index}": f"point_predictor.output{5 - index}_1" for index in range(4)},
    "shallow": "shallow_x",
    "fuse": "point_predictor.fusion_shallow",
    "coarse": "point_predictor.course_output.0",
    **_nested("drssm", "darsm", _BLOCK),
    "refined": "point_refine.0",
    "lines.fuse": "line_predictor.T2_T1_fusion",
    "lines.heads.0": "line_predictor.neg_line_pre.0",
    "lines.heads.1": "line_predictor.pos_line_pre.0",
    "counts.0.0": "counting_predictor.regressor_fcn_neg",
    "counts.0.1": "counting_predictor.regressor_neg.0",
    "counts.1.0": "counting_predictor.regressor_fcn_pos",
    "counts.1.1": "counting_predictor.regressor_pos.0",
}
REGION_NAMES: Names = {
    "backbone": "bkbone",
    **{f"reduce.{index}": f"dem{5 - index}" for index in range(4)},
    **_nested("reduce.4", "dem1", _PYRAMID),
    "top_down.0": "output5_1.0",
    **{f"top_down.{index}": f"output{5 - index}_1" for index in range(1, 4)},
}


def read_model(points: Path, region: Path | None = None) -> Model:
    """Their prompt image is not in their files, so a simulated pure cell stands in for it."""
    model = Model(read_points(points), read_region(region or points.with_name(REGION_FILE)))
    pure = simulate(0, Product.small())
    model.points.set_prompts([torch.from_numpy(squeezed_crop(to_grey(pure.pixels), pure.region).image)])
    return model


def convert(points: Path, out: Path, region: Path | None = None) -> None:
    """Write both published files as one of our model files."""
    read_model(points, region).save(out, began_from="published")


def read_points(path: Path) -> MDCNeXt:
    return _filled(partial(MDCNeXt, PAPER), POINT_NAMES, path, POINTS_FILE)


def read_region(path: Path) -> RegionNet:
    return _filled(RegionNet, REGION_NAMES, path, REGION_FILE)


def _filled(build: Callable[[], Network], names: Names, path: Path, expected: str) -> Network:
    published = _read_tensors(path)
    network = build()
    for key, own in network.state_dict().items():
        # The prompt is not in their file, and batch norm's step counter is not a weight.
        if key == "prompt_shares" or not own.is_floating_point():
            continue
        start = next(start for start in names if f"{key}.".startswith(f"{start}."))
        name = names[start] + key.removeprefix(start)
        theirs = published.get(name)
        if not isinstance(theirs, Tensor) or theirs.squeeze().shape != own.squeeze().shape:
            raise InputError(
                "not_published_model",
                "{file} is not the published {expected}: {name} is missing or misshapen.",
                file=path.name,
                expected=expected,
                name=name,
            )
        if not theirs.isfinite().all():
            raise InputError(
                "damaged_model",
                "{file} is damaged: {name} holds values that are not numbers.",
                file=path.name,
                name=name,
            )
        own.copy_(theirs.detach().reshape(own.shape))
    return network.eval()


def _read_tensors(path: Path) -> dict[str, object]:
    if not path.is_file():
        raise InputError(
            "missing_model",
            "{file} is missing. {points} and {region} must lie in one folder.",
            file=path.name,
            points=POINTS_FILE,
            region=REGION_FILE,
        )
    try:
        # `weights_only` builds tensors and plain containers, and refuses to call anything else.
        state = torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:  # A damaged pickle can raise nearly anything.
        raise InputError(
            "damaged_model",
            "{file} is damaged, or holds more than tensors and so was not opened.",
            file=path.name,
        ) from error
    if not isinstance(state, Mapping):
        raise InputError("not_a_model", "{file} does not hold named tensors.", file=path.name)
    # Training on several GPUs puts `module.` before every name.
    return {str(key).removeprefix("module."): value for key, value in state.items()}
