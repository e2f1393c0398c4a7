"""Keeps a GPU fed. It learns faster than the processors simulate, so each sample is used several times."""

import multiprocessing
import os
from collections.abc import Callable, Iterator
from queue import Queue
from threading import Thread

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.utils.data import DataLoader, IterableDataset, default_collate

from mlworker.zones.targets import Sample

Tensors = dict[str, Tensor]

# Samples arrive in chunks, and a pool holds a whole number of them.
CHUNK = 32
POOLED_BATCHES = 16 * CHUNK


class Pool:
    """The latest samples, held on the device and renewed by worker processes on a share of the cores."""

    def __init__(
        self, make: Callable[[Generator], Sample], batch: int, cores: float, device: torch.device
    ) -> None:
        self.batch, self.capacity, self.device = batch, POOLED_BATCHES * batch, device
        workers = max(int(cores * (os.cpu_count() or 1)), 1)
        self.received = self.drawn = 0
        self.store: Tensors = {}
        self.arrivals: Queue[Tensors] = Queue(maxsize=2 * workers)
        self.closed = False
        # A worker forked from this process would inherit the locks of OpenCV's threads, and hang.
        server = multiprocessing.get_context("forkserver")
        server.set_forkserver_preload([__name__])
        chunks = iter(DataLoader(_Chunks(make), None, num_workers=workers, multiprocessing_context=server))
        self.collector = Thread(target=self._collect, args=(chunks,), daemon=True)
        self.collector.start()

    def close(self) -> None:
        self.closed = True
        while not self.arrivals.empty():
            self.arrivals.get()
        self.collector.join()

    def draw(self) -> Tensors:
        if not self.collector.is_alive():
            raise RuntimeError("The simulator's workers stopped; their error is printed above.")
        for _ in range(self.arrivals.qsize() or not self.received):
            # Where learning is the slower side, workers wait rather than make samples that are never used.
            if self.received <= self.drawn + CHUNK:
                self._admit(self.arrivals.get(timeout=300))
        self.drawn += self.batch
        if self.drawn <= self.received:
            # While new samples last, none is used twice.
            rows = torch.arange(self.drawn - self.batch, self.drawn, device=self.device) % self.capacity
        else:
            rows = torch.randint(min(self.received, self.capacity), (self.batch,), device=self.device)
        return {key: values[rows] for key, values in self.store.items()}

    def _collect(self, chunks: Iterator[Tensors]) -> None:
        for chunk in chunks:
            if self.closed:
                return
            self.arrivals.put(chunk)

    def _admit(self, chunk: Tensors) -> None:
        start = self.received % self.capacity
        for key, values in chunk.items():
            if key not in self.store:
                self.store[key] = values.new_empty(self.capacity, *values.shape[1:], device=self.device)
            source = values.pin_memory() if self.device.type == "cuda" else values
            self.store[key][start : start + CHUNK].copy_(source, non_blocking=True)
        self.received += CHUNK


class _Chunks(IterableDataset[Tensors]):
    def __init__(self, make: Callable[[Generator], Sample]) -> None:
        self.make = make

    def __iter__(self) -> Iterator[Tensors]:
        cv2.setNumThreads(1)
        rng = np.random.default_rng(torch.initial_seed())  # which differs from worker to worker
        while True:
            yield default_collate([self.make(rng) for _ in range(CHUNK)])
