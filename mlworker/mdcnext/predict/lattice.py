"""All the ways to read a crop's peaks as one sequence of plates, and what each would cost.

A link joins a plate to the next. A turn is two links in a row, and so can compare plates of one polarity.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlworker.mdcnext.predict.costs import KNOTS, Costs
from mlworker.mdcnext.predict.decoding import EVIDENCE, Floats, leads_to_another_cell, logit, measured_pitch
from mlworker.mdcnext.predict.peaks import Peaks
from mlworker.mdcnext.predict.roots import root_rows
from mlworker.mdcnext.predict.vacancies import vacancies
from mlworker.zones.crops import PITCH, PITCH_ALONG, Image

Indexes = NDArray[np.intp]

# Steps in pitches: how far a root may be misjudged, the closest plates of one polarity, and the widest gap.
OVERLAP, CLOSEST, WIDEST = 0.3, 0.35, 6.0
# These bound the work on the meaningless maps of an untrained network.
PEAKS_A_PITCH, LINKS_A_PEAK = 2.5, 9
# Slanting plates of unequal length can end side by side, so this share of a jump counts as a step.
SLANT = 0.2
# A root may be misjudged by this share of the way that its plate bends.
ROOT_ERROR = 0.6


class Term(NamedTuple):
    name: str
    values: Floats
    applies: NDArray[np.bool_]


class Lattice:
    def __init__(self, peaks: Sequence[Peaks], image: Image) -> None:
        pitch, most = measured_pitch(peaks), int(PEAKS_A_PITCH * len(image) / PITCH)
        anodes, cathodes = (_strongest(row, most) for row in peaks)
        # Each candidate's index among the peaks of its polarity.
        self.peak = np.concatenate([anodes, cathodes])
        self.is_anode = np.arange(len(self.peak)) < len(anodes)
        points = np.concatenate([peaks[0].points[anodes], peaks[1].points[cathodes]])
        clear_cathodes = peaks[1].points[peaks[1].heights > 0.4]
        roots = root_rows(image, peaks[0].points[anodes], clear_cathodes)
        self._rows, self._vacancies = np.arange(len(image)) / pitch, vacancies(image, clear_cathodes, pitch)
        self._logits = logit(np.concatenate([peaks[0].heights[anodes], peaks[1].heights[cathodes]]))
        self._place = np.concatenate([roots, points[len(anodes) :, 1]]) / pitch
        self._x, self._y = points[:, 0] / (pitch * PITCH_ALONG / PITCH), points[:, 1] / pitch
        self._slack = ROOT_ERROR * np.abs(self._place - self._y)
        self.source, self.target = self._links()
        # Sorted by `leaving`.
        self.leaving, self.arriving = self._turns()

    def link_terms(self, links: Indexes | slice) -> Iterator[Term]:
        source, target = self.source[links], self.target[links]
        step, is_anode = self._place[target] - self._place[source], self.is_anode[target]
        is_same = self.is_anode[source] == is_anode
        yield from self._peak_terms(target)
        slack = self._slack[source] + self._slack[target]
        yield Term("interleave", step - np.clip(step - 0.5, -slack, slack), ~is_same)
        yield Term("no_cathode", step, is_same & is_anode)
        yield Term("no_anode", step, is_same & ~is_anode)
        between = self._place[source] + step / 2
        anode_gap, cathode_gap = (np.interp(between, self._rows, shown) for shown in self._vacancies)
        yield Term("anode_gap", anode_gap, is_same & ~is_anode)
        yield Term("cathode_gap", cathode_gap, is_same & is_anode)
        yield from self._jump_terms(source, target)

    def turn_terms(self, arriving: Indexes, leaving: Indexes) -> Iterator[Term]:
        first, middle, last = self.source[arriving], self.target[arriving], self.target[leaving]
        is_anode, step = self.is_anode[last], self._y[last] - self._y[first]
        holds = (self.is_anode[first] == is_anode) & (self.is_anode[middle] != is_anode)
        apart = np.maximum(step, np.minimum(SLANT * np.abs(self._x[last] - self._x[first]), 0.5))
        yield Term("anode_step", apart, holds & is_anode)
        yield Term("cathode_step", step, holds & ~is_anode)
        yield from (term._replace(applies=term.applies & holds) for term in self._jump_terms(first, last))

    def first_terms(self, links: Indexes | slice) -> Iterator[Term]:
        yield from self._peak_terms(self.source[links])
        yield from self._end_terms(links, self.source[links])

    def last_terms(self, links: Indexes | slice) -> Iterator[Term]:
        return self._end_terms(links, self.target[links])

    def path_terms(self, links: Indexes) -> Iterator[Term]:
        yield from self.first_terms(links[:1])
        yield from self.link_terms(links)
        yield from self.turn_terms(links[:-1], links[1:])
        yield from self.last_terms(links[-1:])

    def _peak_terms(self, candidates: Indexes) -> Iterator[Term]:
        yield Term("anode", self._logits[candidates], self.is_anode[candidates])
        yield Term("cathode", self._logits[candidates], ~self.is_anode[candidates])

    def _jump_terms(self, before: Indexes, after: Indexes) -> Iterator[Term]:
        jump = np.abs(self._x[after] - self._x[before])
        yield Term("anode_jump", jump, self.is_anode[before] & self.is_anode[after])
        yield Term("cathode_jump", jump, ~self.is_anode[before] & ~self.is_anode[after])

    def _end_terms(self, links: Indexes | slice, outermost: Indexes) -> Iterator[Term]:
        source, target = self.source[links], self.target[links]
        step = self._place[target] - self._place[source]
        yield Term(
            "outer_step", step, self.is_anode[outermost] & (self.is_anode[source] != self.is_anode[target])
        )
        yield Term("outer_cathode", step, ~self.is_anode[outermost])

    def _links(self) -> tuple[Indexes, Indexes]:
        steps = self._place - self._place[:, None]
        is_same = self.is_anode == self.is_anode[:, None]
        allowed = (steps > np.where(is_same, CLOSEST, -OVERLAP - self._slack - self._slack[:, None])) & (
            steps < WIDEST
        )
        # Measured from each polarity's own row, and over a whole pitch, so that any two plates compare.
        offsets = self._x - np.where(
            self.is_anode, *(self._row_level(row) for row in (self.is_anode, ~self.is_anode))
        )
        allowed &= ~leads_to_another_cell(steps + 0.5 * ~is_same, np.abs(offsets - offsets[:, None]))
        nearness = np.where(allowed, steps, np.inf).argsort(1).argsort(1)
        source, target = np.nonzero(allowed & (nearness < LINKS_A_PEAK))
        return source, target

    def _row_level(self, row: NDArray[np.bool_]) -> float:
        clear = self._x[row & (self._logits > 0)]
        return float(np.median(clear)) if len(clear) else 0.0

    def _turns(self) -> tuple[Indexes, Indexes]:
        leaving, arriving = np.nonzero(self.source[:, None] == self.target)
        first, last = self.source[arriving], self.target[leaving]
        step, is_same = self._place[last] - self._place[first], self.is_anode[first] == self.is_anode[last]
        # Every turn makes headway, so no path can come back to a peak.
        allowed = step > np.where(is_same, 0, OVERLAP + self._slack[first] + self._slack[last])
        allowed &= ~(is_same & leads_to_another_cell(step, np.abs(self._x[last] - self._x[first])))
        return leaving[allowed], arriving[allowed]


def cost_of(terms: Iterator[Term], costs: Costs) -> Floats:
    return np.sum(
        [np.interp(values, KNOTS[name], costs[name]) * applies for name, values, applies in terms], 0
    )


def _strongest(peaks: Peaks, most: int) -> Indexes:
    ranked = np.argsort(-peaks.heights, kind="stable")[:most]
    return np.sort(ranked[peaks.heights[ranked] >= EVIDENCE])
