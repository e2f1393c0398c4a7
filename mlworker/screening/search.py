"""Exact nearest neighbours by FAISS, on the GPU when faiss-gpu is installed and works."""

import logging
import subprocess
import sys
from functools import cache
from typing import Any

import numpy as np
import torch

from mlworker.device import default_device

logger = logging.getLogger(__name__)

# On macOS, FAISS and torch each load their own OpenMP, and a process that has both crashes.
USES_FAISS = sys.platform != "darwin"
GPU_SCRATCH_BYTES = 64 * 2**20
FIRST_CALL_SECONDS = 120


class TorchIndex:
    """What we use of `faiss.IndexFlatL2`."""

    def __init__(self, width: int) -> None:
        self._vectors = torch.empty(0, width)

    def add(self, vectors: np.ndarray) -> None:
        self._vectors = torch.cat([self._vectors, torch.from_numpy(vectors)])

    def search(self, queries: np.ndarray, count: int) -> tuple[torch.Tensor, torch.Tensor]:
        distances = torch.cdist(torch.from_numpy(queries), self._vectors).square()
        return distances.topk(min(count, len(self._vectors)), largest=False)


def flat_index(width: int) -> Any:
    """An empty index, with FAISS's `add` and `search`."""
    if not USES_FAISS:
        return TorchIndex(width)
    import faiss

    device = default_device()
    if device.type == "cuda" and faiss.get_num_gpus() and _searches_on(device.index or 0):
        return _index_on(device.index or 0, width)
    return faiss.IndexFlatL2(width)


@cache
def _searches_on(card: int) -> bool:
    """Whether a first search succeeds. It runs in a child, as FAISS aborts on a card it cannot use."""
    command = [sys.executable, "-P", "-m", __name__, str(card)]
    try:
        subprocess.run(command, check=True, capture_output=True, timeout=FIRST_CALL_SECONDS)
    except subprocess.SubprocessError as error:
        logger.warning("faiss-gpu failed its first call, so duplicates are searched on the CPU: %s", error)
        return False
    return True


def _index_on(card: int, width: int) -> Any:
    import faiss

    # Each index has its own, since threads cannot share them. By default they reserve over a gigabyte.
    resources = faiss.StandardGpuResources()
    resources.setTempMemory(GPU_SCRATCH_BYTES)
    index: Any = faiss.index_cpu_to_gpu(resources, card, faiss.IndexFlatL2(width))
    index.referenced_objects = [resources]
    return index


def _first_search(card: int) -> None:
    index, vectors = _index_on(card, 4), np.eye(4, dtype=np.float32)
    index.add(vectors)
    np.testing.assert_equal(index.search(vectors, 1)[1].ravel(), range(4))


if __name__ == "__main__":
    _first_search(int(sys.argv[1]))
