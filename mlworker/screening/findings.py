"""What screening finds in one image. Each kind has its own judge of that."""

from collections.abc import Callable
from dataclasses import dataclass

from labeling.imaging.pixels import Pixels
from labeling.shapes import Region
from mlworker.recipe import kind_module


@dataclass(frozen=True)
class Finding:
    verdict: str = "ok"
    reason: str = ""
    region: Region | None = None
    # The image has structure, but no endpoint zone was recognised in it. It stays in the pool.
    unrecognised: bool = False


Judge = Callable[[Pixels], Finding]


def judge_for(kind: str) -> Judge:
    judge: Judge = kind_module(kind, "integrity").judge
    return judge
