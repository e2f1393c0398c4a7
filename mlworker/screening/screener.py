"""Screening a stream of images against all that came before.

Descriptors propose pairs and pixels confirm them. Each image joins the clusters it is confirmed with, and the
best of the joined component is kept. The paper merges whatever is connected; here an image is set aside only
for one that it was compared with, so a poor copy that resembles two cells cannot merge them.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from typing import Protocol

import torch
from threadpoolctl import threadpool_limits

from labeling.errors import InputError
from labeling.imaging.budget import room_for
from labeling.imaging.pixels import Pixels
from labeling.messages import phrase
from mlworker.device import keep_freed_memory
from mlworker.pretrained import WeightsUnavailable
from mlworker.screening import features, spectrum
from mlworker.screening.alignment import Pair
from mlworker.screening.confirmation import could_be_same, same_picture
from mlworker.screening.findings import Finding, Judge
from mlworker.screening.fingerprint import Fingerprint, packed, sketch_of, sketch_pixels
from mlworker.screening.index import Index
from mlworker.screening.planes import display_levels, luminance
from mlworker.screening.quality import second_is_better

BATCH = 32
# Each thread holds one decoded image.
MAX_THREADS = 4
# Images up to this size stay in memory for their batch. Larger ones are decoded again to be compared.
HELD_BYTES = 3 * 10**6
WORKING_SIDE = 1024
# How many neighbours each descriptor proposes, and up to what squared distance between unit vectors.
BY_SPECTRUM = (3, 1.7)
BY_FEATURES = (1, 0.1)
# Proposals come nearest first, so after this many fail at full size the rest would too.
MAX_MISSES = 2


class Library(Protocol):
    """The images being screened and those screened before, by key."""

    def pixels(self, key: int) -> Pixels:
        """May be called from several threads, for the keys being screened."""

    def area(self, key: int) -> int:
        """The number of pixels of an image that is being screened."""

    def sketch(self, key: int) -> bytes:
        """The sketch of an image from an earlier batch."""

    def has_work(self, key: int) -> bool:
        """Whether the image must be kept, whatever copies there are."""


@dataclass
class Outcome:
    key: int
    finding: Finding
    fingerprint: Fingerprint | None = None
    # Images found to be copies, this one or earlier ones, and the one to keep. Those with work stay too.
    copies: dict[int, int] = field(default_factory=dict)


class Screener:
    def __init__(self, library: Library) -> None:
        keep_freed_memory()
        self.library = library
        self.by_spectrum = Index(spectrum.WIDTH, *BY_SPECTRUM)
        self.by_features = Index(features.WIDTH, *BY_FEATURES)
        self._displaced: set[int] = set()
        self._new_sketches: dict[int, bytes] = {}
        self._held: dict[int, Pixels] = {}
        self.vgg: features.Vgg | None = None
        self.warning = ""
        try:
            self.vgg = features.load_vgg()
        except WeightsUnavailable as error:
            self.warning = phrase("Duplicates were sought without VGG features. {cause}", cause=error)

    def remember(self, key: int, spectrum: bytes, features: bytes | None) -> None:
        """Put a kept image in the index."""
        self.by_spectrum.add(key, spectrum)
        if features:
            self.by_features.add(key, features)

    def screen(self, keys: Sequence[int], judge: Judge) -> Iterator[list[Outcome]]:
        """Outcomes in order, a batch at a time. The library must know each batch before the next begins."""
        threads = min(MAX_THREADS, torch.get_num_threads())
        with ThreadPoolExecutor(threads, initializer=_share_cores, initargs=(threads,)) as pool:

            def examine(key: int) -> Outcome:
                with room_for(self.library.area(key)):
                    return self._examine(key, judge)

            def begin(start: int) -> Iterator[Outcome]:
                return pool.map(examine, keys[start : start + BATCH])

            ahead = begin(0)
            for start in range(0, len(keys), BATCH):
                # The pool examines the next batch while this thread clusters.
                outcomes, ahead = list(ahead), begin(start + BATCH)
                self._cluster([(found, found.fingerprint) for found in outcomes if found.fingerprint])
                for outcome in outcomes:
                    self._held.pop(outcome.key, None)
                yield outcomes

    def _pixels(self, key: int) -> Pixels:
        return self._held[key] if key in self._held else self.library.pixels(key)

    def _examine(self, key: int, judge: Judge) -> Outcome:
        try:
            pixels = self.library.pixels(key)
        except InputError as error:
            return Outcome(key, Finding("unreadable", str(error)))
        finding = judge(pixels)
        if finding.verdict != "ok":
            return Outcome(key, finding)
        if pixels.nbytes <= HELD_BYTES:
            self._held[key] = pixels
        grey = luminance(display_levels(pixels, WORKING_SIDE))
        return Outcome(key, finding, Fingerprint(packed(spectrum.spectrum(grey)), sketch_of(grey)))

    def _cluster(self, sound: Sequence[tuple[Outcome, Fingerprint]]) -> None:
        prints = [fingerprint for _, fingerprint in sound]
        if self.vgg and prints:
            vectors = self.vgg.describe([sketch_pixels(p.sketch) for p in prints])
            for fingerprint, vector in zip(prints, vectors, strict=True):
                fingerprint.features = packed(vector)
        self.by_spectrum.prepare([p.spectrum for p in prints])
        self.by_features.prepare([p.features for p in prints if p.features])
        self._new_sketches = {outcome.key: fingerprint.sketch for outcome, fingerprint in sound}
        for outcome, fingerprint in sound:
            if pairs := self._copies(outcome.key, fingerprint):
                outcome.copies = self._choose_keeper(outcome.key, pairs)
            if outcome.key not in self._displaced:
                self.remember(outcome.key, fingerprint.spectrum, fingerprint.features)

    def _copies(self, key: int, fingerprint: Fingerprint) -> dict[int, Pair]:
        """The image's confirmed copies, earliest first, each paired with it."""
        proposed = self.by_spectrum.near(fingerprint.spectrum, self._displaced)
        if fingerprint.features:
            proposed += self.by_features.near(fingerprint.features, self._displaced)
        sketch, own = sketch_pixels(fingerprint.sketch), cache(lambda: self._pixels(key))
        copies, misses = {}, 0
        for other in dict.fromkeys(proposed):
            if misses == MAX_MISSES:
                break
            their_sketch = self._new_sketches.get(other) or self.library.sketch(other)
            if not could_be_same(sketch, sketch_pixels(their_sketch)):
                continue
            try:
                pair = Pair(self._pixels(other), own())
            except InputError:  # An image that can no longer be read is no reason to drop its copy.
                continue
            if same_picture(pair):
                copies[other] = pair
            else:
                misses += 1
        return dict(sorted(copies.items()))

    def _choose_keeper(self, new: int, pairs: dict[int, Pair]) -> dict[int, int]:
        """Each image of the cluster that is a copy, and the one that is kept in its place."""

        def pair_of(earlier: int, later: int) -> Pair:
            return pairs[earlier] if later == new else Pair(pairs[earlier].images[0], pairs[later].images[0])

        cluster = [*pairs, new]
        worked = [key for key in cluster if self.library.has_work(key)]
        best, *rivals = worked[:1] or cluster
        for key in rivals:
            if second_is_better(pair_of(best, key)):
                best = key
        copies = [
            key for key in cluster if key != best and (new in (key, best) or same_picture(pair_of(best, key)))
        ]
        self._displaced.update(key for key in copies if key not in worked)
        return dict.fromkeys(copies, best)


def _share_cores(threads: int) -> None:
    """OpenMP's limit holds for the calling thread alone; torch's own setting would outlast the pool."""
    threadpool_limits(torch.get_num_threads() // threads or 1, "openmp")
