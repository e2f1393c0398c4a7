"""Which stored images lie near a new one."""

from collections.abc import Sequence

import numpy as np

from mlworker.screening.fingerprint import unpacked
from mlworker.screening.search import flat_index

# A squared distance and a key.
Neighbour = tuple[float, int]
# The rank of the neighbour that stands for mere look-alikes, and the share of its distance that beats it.
CROWD = 8
STANDS_OUT = 0.85
VECTORS_PER_ADD = 4096


class Index:
    """Exact search, since an approximate one loses the copy among its look-alikes.

    It is searched a batch at a time, which reads the vectors once. `near` also sees those added since.
    """

    def __init__(self, width: int, count: int, reach: float) -> None:
        self.count, self.reach = count, reach
        self._keys: list[int] = []
        self._index = flat_index(width)
        self._recent: dict[int, np.ndarray] = {}
        self._found: dict[bytes, list[Neighbour]] = {}

    def add(self, key: int, vector: bytes) -> None:
        self._recent[key] = unpacked(vector)
        if len(self._recent) >= VECTORS_PER_ADD and not self._found:
            self._flush()

    def prepare(self, vectors: Sequence[bytes]) -> None:
        """Search for these, ahead of `near`."""
        self._flush()
        self._found = {vector: [] for vector in vectors}
        if vectors and self._keys:
            # Twice as many, since some may have been displaced by better copies.
            distances, rows = self._index.search(np.stack([unpacked(v) for v in vectors]), 2 * CROWD)
            for vector, own, places in zip(vectors, distances.tolist(), rows.tolist(), strict=True):
                self._found[vector] = [
                    (d, self._keys[at]) for d, at in zip(own, places, strict=True) if at >= 0
                ]

    def near(self, vector: bytes, ignored: set[int]) -> list[int]:
        """The nearest key within reach, and the next few if they stand out from the crowd behind them."""
        query = unpacked(vector)
        recent = [(float(((query - other) ** 2).sum()), key) for key, other in self._recent.items()]
        neighbours = sorted(self._found[vector] + recent)
        neighbours = [neighbour for neighbour in neighbours if neighbour[1] not in ignored]
        crowd = neighbours[CROWD - 1][0] if len(neighbours) >= CROWD else np.inf
        return [
            key
            for rank, (distance, key) in enumerate(neighbours[: self.count])
            if distance <= self.reach and (rank == 0 or distance <= STANDS_OUT * crowd)
        ]

    def _flush(self) -> None:
        if self._recent:
            self._index.add(np.stack(list(self._recent.values())))
            self._keys += self._recent
            self._recent = {}
