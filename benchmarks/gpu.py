"""Check the CUDA paths against the CPU's, and measure training and inference rates on this card."""

import argparse
import copy
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import repeat

import numpy as np
import torch
from torch import Tensor

from labeling.simulation.products import Product
from labeling.simulation.radiographs import simulate
from mlworker.device import default_device, device_name, mixed_precision
from mlworker.mdcnext import scan
from mlworker.mdcnext.network.points import MDCNeXt
from mlworker.mdcnext.network.presets import PRESETS
from mlworker.mdcnext.recipe import RECIPE
from mlworker.mdcnext.train.loss import PointBatch, batch_loss, targets
from mlworker.training import Budget, TrainConfig, cosine, train
from tests.support.reporting import report

HEIGHT, WIDTH = 384, 160
DISTINCT_FRAMES = 8
TRAINING_SECONDS, INFERENCE_SECONDS = 3.0, 1.0


def scan_error(fast: Callable[..., Tensor], device: torch.device) -> float:
    """The largest relative difference from the plain recurrence, over the output and every gradient."""
    u, write, read = torch.randn(2, 301, 32), torch.randn(2, 301, 4), torch.randn(2, 301, 4)
    inputs = [x.requires_grad_() for x in (u, torch.randn_like(u) - 2, -torch.rand(32, 4), write, read)]
    outputs = (fast(*(x.to(device) for x in inputs)).cpu(), scan.plain_scan(*inputs))
    results = [(y, *torch.autograd.grad(y.square().sum(), inputs)) for y in outputs]
    return max(((a - b).abs().max() / b.abs().max()).item() for a, b in zip(*results, strict=True))


@torch.inference_mode()
def network_error(network: MDCNeXt, images: Tensor) -> float:
    """The largest difference between the device's coarse logits and the CPU's."""
    on_cpu = copy.deepcopy(network).cpu()(images.cpu()).coarse
    return (network(images).coarse.cpu() - on_cpu).abs().max().item()


def dotted_batch(network: MDCNeXt, size: int, device: torch.device) -> PointBatch:
    """Noisy images that show their own targets, so that a working loop must lower the loss."""
    rows = np.arange(20.0, HEIGHT - 20, 12)
    shapes = {
        "anode": np.c_[np.full_like(rows, 110), rows],
        "cathode": np.c_[np.full_like(rows, 60), rows + 6],
    }
    masks, counts = (torch.from_numpy(x).to(device) for x in targets(shapes, HEIGHT, WIDTH, network.preset))
    images = 0.3 * torch.rand(size, 1, HEIGHT, WIDTH, device=device) + 0.3 * masks[0] + 0.7 * masks[1]
    return PointBatch(images, images[:1], masks.expand(size, -1, -1, -1), counts.expand(size, -1))


def training_figures(network: MDCNeXt, batch: PointBatch) -> dict[str, float]:
    optimizer = torch.optim.AdamW(network.parameters(), 2e-3, fused=True)
    config = TrainConfig(network, lambda _: repeat(batch), partial(batch_loss, network), optimizer, cosine())
    losses: list[float] = []
    train(config, Budget(steps=3), lambda step: losses.append(step.loss))
    began = time.perf_counter()
    steps = train(config, Budget(seconds=TRAINING_SECONDS), lambda step: losses.append(step.loss))
    rate = steps * len(batch.images) / (time.perf_counter() - began)
    return {"training_crops_per_second": round(rate, 1), "first_loss": losses[0], "last_loss": losses[-1]}


@torch.inference_mode()
def inference_rate(network: MDCNeXt, images: Tensor) -> float:
    with mixed_precision(images.device):
        network(images).refined.cpu()
        began, done = time.perf_counter(), 0
        while time.perf_counter() - began < INFERENCE_SECONDS:
            done += len(network(images).refined.cpu())
    return round(done / (time.perf_counter() - began), 1)


def frame_figures(count: int) -> dict[str, float]:
    """The starter from decoded frames of 1200 × 1200 to points."""
    product = replace(Product.random(0, anodes=30, pitch=12.0, direction="right"), size=(1200, 1200))
    frames = [simulate(seed, product) for seed in range(DISTINCT_FRAMES)]
    images = [frames[index % len(frames)].pixels for index in range(count)]
    predictor = RECIPE.load(RECIPE.starter)
    predictions = predictor.predict(images)
    began = time.perf_counter()
    predictor.predict(images)
    rate = count / (time.perf_counter() - began)
    exact = [
        all(len(found.shapes[key]) == len(points) for key, points in frame.shapes.items())
        for found, frame in zip(predictions, frames, strict=False)
    ]
    return {"starter_frames_per_second": round(rate, 1), "starter_exact_counts": float(np.mean(exact))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset", choices=PRESETS, default="compact")
    parser.add_argument("--batch", type=int, default=32)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    device = default_device()
    has_mamba = device.type == "cuda" and scan.has_mamba(device)
    network = MDCNeXt(PRESETS[arguments.preset]).to(device)
    batch = dotted_batch(network, arguments.batch, device)
    report(
        {
            "device": device_name(device),
            "torch": torch.__version__,
            "crop": [HEIGHT, WIDTH],
            **vars(arguments),
            "portable_scan_error": scan_error(scan.portable_scan, device),
            "mamba_scan_error": scan_error(scan.mamba_scan, device) if has_mamba else None,
            **training_figures(network, batch),
            "inference_crops_per_second": inference_rate(network, batch.images),
            "logit_difference_from_cpu": network_error(network, batch.images[:1]),
            **frame_figures(arguments.batch),
            "peak_gpu_gigabytes": round(torch.cuda.max_memory_allocated() / 1e9, 2),
        }
    )


if __name__ == "__main__":
    main()
