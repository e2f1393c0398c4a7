"""The default decoder. It reads the peaks as one sequence in which anodes and cathodes alternate.

Alternation is a cost and not a rule, so clear peaks overrule it and a missing plate stays missing.
"""

import numpy as np

from mlworker.mdcnext.predict.costs import Costs
from mlworker.mdcnext.predict.decoding import CERTAIN, Decoded, Floats
from mlworker.mdcnext.predict.lattice import Indexes, Lattice, cost_of
from mlworker.mdcnext.predict.peaks import Map
from mlworker.mdcnext.predict.shadows import visible_peaks
from mlworker.zones.crops import Image


def decode_sequence(maps: Map, image: Image, costs: Costs) -> Decoded:
    peaks = visible_peaks(maps, image)
    lattice = Lattice(peaks, image)
    paths = CheapestPaths(lattice, costs)
    length = int(paths.totals.argmin())
    rivals = np.append(np.delete(paths.totals, length) - paths.totals[length], 2 * CERTAIN)
    plates = paths.plates(length)
    chosen = [np.sort(lattice.peak[plates[lattice.is_anode[plates] == wanted]]) for wanted in (True, False)]
    return Decoded.of(peaks, chosen, margin=max(float(-np.logaddexp.reduce(-rivals)), 0.0))


class CheapestPaths:
    """The cheapest path of each number of links, by dynamic programming."""

    def __init__(self, lattice: Lattice, costs: Costs) -> None:
        self._lattice, every = lattice, slice(None)
        links = cost_of(lattice.link_terms(every), costs)
        self._turns = cost_of(lattice.turn_terms(lattice.arriving, lattice.leaving), costs)
        self._last = cost_of(lattice.last_terms(every), costs)
        continued, starts = np.unique(lattice.leaving, return_index=True)
        # _ending[n][k] is the cost of the cheapest path of n + 1 links whose last is link k.
        self._ending: list[Floats] = []
        ending = cost_of(lattice.first_terms(every), costs) + links
        while np.isfinite(ending).any() and len(self._ending) < len(lattice.peak):
            self._ending.append(ending)
            before, ending = ending[lattice.arriving] + self._turns, np.full(len(links), np.inf)
            ending[continued] = np.minimum.reduceat(before, starts) + links[continued]
        # A path of no links marks nothing, and costs nothing.
        self.totals = np.array([0.0, *((ending + self._last).min() for ending in self._ending)])

    def links(self, length: int) -> Indexes:
        path = [int((self._ending[length - 1] + self._last).argmin())] if length else []
        for ending in self._ending[: max(length - 1, 0)][::-1]:
            turns = slice(*np.searchsorted(self._lattice.leaving, (path[-1], path[-1] + 1)))
            before = self._lattice.arriving[turns]
            path.append(int(before[(ending[before] + self._turns[turns]).argmin()]))
        return np.array(path[::-1], np.intp)

    def plates(self, length: int) -> Indexes:
        """The lattice's candidates that the path passes."""
        links = self.links(length)
        return np.concatenate([self._lattice.source[links[:1]], self._lattice.target[links]])
