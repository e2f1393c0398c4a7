"""The one training loop, shared by every network."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from time import monotonic
from typing import Generic, TypeVar

import torch
from torch import Tensor, nn

from labeling.errors import Refusal
from mlworker import checkpoints
from mlworker.device import keep_freed_memory, mixed_precision
from mlworker.recipe import OnStep, Step

Batch = TypeVar("Batch")
# From the share of the run that is done, 0 to 1, to a factor on the optimiser's learning rates.
Schedule = Callable[[float], float]

# Reading the loss waits for the GPU, so it is read this seldom.
REPORT_SECONDS = 0.5
# The interval between checkpoints doubles from this, so that a short run can be resumed too.
FIRST_CHECKPOINT_SECONDS = 3.0


class Diverged(Refusal, ArithmeticError):
    """The loss stopped being a number."""


def cosine(warmup: float = 0.03, floor: float = 0.01) -> Schedule:
    def factor(share: float) -> float:
        rise = min(1.0, 0.05 + share / warmup) if warmup else 1.0
        return rise * (floor + (1 - floor) * (1 + math.cos(math.pi * share)) / 2)

    return factor


@dataclass(frozen=True)
class TrainConfig(Generic[Batch]):
    """What to train, on what, and how. The network is already on its device."""

    network: nn.Module
    # Given the number of steps already done, the batches that follow. Each is asked for only after the
    # previous one's loss was computed, so a source can react to that loss.
    batches: Callable[[int], Iterable[Batch]]
    # Moves a batch to the device and runs the network on it.
    loss: Callable[[Batch], Tensor]
    optimizer: torch.optim.Optimizer
    schedule: Schedule
    # The largest gradient norm.
    clip: float = 1.0
    # The decay of a moving average of the weights, which replaces them when the run ends.
    averaging: float | None = None
    mixed_precision: bool = True
    # Parts whose batch norms keep the statistics that they came with: a few look-alike images give poor ones.
    frozen_norms: Sequence[nn.Module] = ()


@dataclass(frozen=True)
class Budget:
    """A run ends at whichever limit comes first. Both count across resumptions."""

    steps: int | None = None
    seconds: float | None = None

    def spent(self, steps: int, seconds: float) -> float:
        limits = ((steps, self.steps), (seconds, self.seconds))
        return max(min(used / limit, 1.0) if limit else 1.0 for used, limit in limits if limit is not None)


def train(
    config: TrainConfig[Batch],
    budget: Budget,
    on_step: OnStep = lambda step: None,
    checkpoint: Path | None = None,
    checkpoint_seconds: float = 60.0,
) -> int:
    """Train the network in place, leave it in evaluation mode, and return the number of steps taken.

    A run that finds `checkpoint` resumes from it. `on_step` gets the mean loss since its last call.
    """
    keep_freed_memory()
    run = _Run(config)
    if checkpoint and checkpoint.exists():
        run.restore(checkpoint)
    config.network.train()
    for part in config.frozen_norms:
        part.eval()
    batches = iter(config.batches(run.steps))
    began, reported, saved = monotonic() - run.seconds, -math.inf, run.seconds
    losses = []
    share = budget.spent(run.steps, run.seconds)
    while share < 1:
        losses.append(run.step(next(batches), share))
        run.seconds = monotonic() - began
        share = budget.spent(run.steps, run.seconds)
        if share < 1 and run.seconds - reported < REPORT_SECONDS:
            continue
        loss = torch.stack(losses).mean().item()
        if not math.isfinite(loss):
            raise Diverged(
                "diverged",
                "Training diverged: the loss was {loss} by step {step}.",
                loss=str(loss),
                step=run.steps,
            )
        interval = min(max(saved, FIRST_CHECKPOINT_SECONDS), checkpoint_seconds)
        if checkpoint and (share == 1 or run.seconds - saved >= interval):
            run.save(checkpoint)
            saved = run.seconds
        on_step(Step(run.steps, round(run.steps / share) if share else run.steps, loss))
        reported, losses = run.seconds, []
    run.finish()
    return run.steps


def prefetched(make: Callable[[int], Batch], first: int, threads: int = 1) -> Iterator[Batch]:
    """`make(first)`, `make(first + 1)` and so on, prepared ahead on threads."""
    with ThreadPoolExecutor(threads) as pool:
        ahead: deque[Future[Batch]] = deque()
        for step in count(first):
            ahead.append(pool.submit(make, step))
            if len(ahead) > threads:
                yield ahead.popleft().result()


class _Run(Generic[Batch]):
    """All that must survive a kill."""

    def __init__(self, config: TrainConfig[Batch]) -> None:
        self.config = config
        self.steps, self.seconds = 0, 0.0
        self.parameters = [parameter for parameter in config.network.parameters() if parameter.requires_grad]
        self.rates = [group["lr"] for group in config.optimizer.param_groups]
        self.weights = {
            key: value for key, value in config.network.state_dict().items() if value.is_floating_point()
        }
        self.average = {key: value.clone() for key, value in self.weights.items()} if config.averaging else {}

    def step(self, batch: Batch, share: float) -> Tensor:
        config = self.config
        for group, rate in zip(config.optimizer.param_groups, self.rates, strict=True):
            group["lr"] = rate * config.schedule(share)
        with mixed_precision(self.parameters[0].device, config.mixed_precision):
            loss = config.loss(batch)
        config.optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self.parameters, config.clip, foreach=True)
        config.optimizer.step()
        self.steps += 1
        if config.averaging:
            # A short memory at first, or a brief run would end on its initial weights.
            decay = min(config.averaging, self.steps / (self.steps + 9))
            torch._foreach_lerp_(list(self.average.values()), list(self.weights.values()), 1 - decay)
        return loss.detach().float()

    def finish(self) -> None:
        self.config.optimizer.zero_grad()
        self.config.network.load_state_dict(self.average, strict=False)
        self.config.network.eval()

    def save(self, path: Path) -> None:
        tensors = checkpoints.prefixed("network", self.config.network.state_dict())
        tensors |= checkpoints.prefixed("average", self.average)
        for index, state in self.config.optimizer.state_dict()["state"].items():
            tensors |= checkpoints.prefixed(f"optimizer.{index}", state)
        checkpoints.save(path, tensors, {"steps": self.steps, "seconds": self.seconds})

    def restore(self, path: Path) -> None:
        saved = checkpoints.load(path)
        self.steps, self.seconds = saved.metadata["steps"], saved.metadata["seconds"]
        self.config.network.load_state_dict(saved.part("network"))
        for key, value in saved.part("average").items():
            self.average[key].copy_(value)
        optimizer = self.config.optimizer
        parameters = [parameter for group in optimizer.param_groups for parameter in group["params"]]
        state: dict[int, dict[str, Tensor]] = {}
        for key, value in saved.part("optimizer").items():
            index, name = key.split(".")
            # Fused optimisers walk raw memory, so a moment must be laid out as its parameter is.
            layout = parameters[int(index)] if value.ndim > 1 else value
            state.setdefault(int(index), {})[name] = torch.empty_like(layout).copy_(value)
        optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
