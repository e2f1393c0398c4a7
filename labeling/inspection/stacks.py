"""Measuring stacks of plates, and finding their faults."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from labeling.geometry.stack import ANODE, CATHODE, Stack, stacks_of
from labeling.imaging.pixels import Pixels
from labeling.inspection.inspector import Findings, Inspector, listed
from labeling.inspection.limits import Limits, Setup
from labeling.inspection.reasons import PLAIN_DOUBTS, Reason, in_stack, structure_fault
from labeling.inspection.slant import row_shift
from labeling.messages import Message
from labeling.prediction import Prediction

# Rows that are paired rightly are seldom half a pitch apart; wrongly, a whole one.
WRONG_SHIFT = 0.65
# A winding may end on a cathode, and has none where a tab is welded.
WOUND_BY_DESIGN = {"outer_cathode", "missing_cathode"}
# Its two sides lie in one line, within this cosine, round a core of at most so many pitches.
IN_LINE, WIDEST_CORE = 0.95, 30.0


def _measure_stacks(prediction: Prediction, setup: Setup, pixels: Pixels | None) -> Findings:
    stacks = [stack for stack in stacks_of(prediction.shapes) if len(stack.points)]
    each = [_stack_measurements(stack, setup.limits) for stack in stacks]

    def joined(key: str) -> list[Any]:
        return [row for measured in each for row in measured[key]]

    measurements = {
        "region": prediction.region and listed(np.array(prediction.region)),
        ANODE: joined(ANODE),
        CATHODE: joined(CATHODE),
        "anode_count": len(joined(ANODE)),
        "cathode_count": len(joined(CATHODE)),
        "overhangs_px": joined("overhangs_px"),
        "overhangs_mm": joined("overhangs_mm") if setup.limits.mm_per_pixel else None,
        "stacks": each,
    }
    if not any(len(stack.anodes) and len(stack.cathodes) for stack in stacks):
        return measurements, [Reason(PLAIN_DOUBTS["no_cell"])]
    reasons = []
    for number, (stack, measured) in enumerate(zip(stacks, each, strict=True), 1):
        found = _stack_reasons(stack, measured, setup.limits, pixels)
        reasons += [in_stack(number, reason) for reason in found] if len(stacks) > 1 else found
    broken = {reason.code for reason in reasons} - set(setup.limits.ignored_rules)
    if broken and broken <= WOUND_BY_DESIGN and len(stacks) == 2 and _are_sides_of_a_winding(*stacks):
        reasons.insert(0, Reason(PLAIN_DOUBTS["wound_cell"]))
    return measurements, reasons


def _are_sides_of_a_winding(one: Stack, other: Stack) -> bool:
    line = other.cathodes.mean(0) - one.cathodes.mean(0)
    across = line / np.hypot(*line)
    along = np.array([across[1], -across[0]])
    core = (other.cathodes @ across).min() - (one.cathodes @ across).max()
    overhangs = [(side.anodes.mean(0) - side.cathodes.mean(0)) @ along for side in (one, other)]
    point_alike = overhangs[0] * overhangs[1] > 0
    return bool(point_alike and abs(across @ one.across) > IN_LINE and core < WIDEST_CORE * one.pitch)


def _stack_measurements(stack: Stack, limits: Limits) -> dict[str, Any]:
    overhangs = stack.overhangs()
    return {
        ANODE: listed(stack.anodes),
        CATHODE: listed(stack.cathodes),
        "anode_count": len(stack.anodes),
        "cathode_count": len(stack.cathodes),
        "overhangs_px": listed(overhangs),
        "overhangs_mm": listed(overhangs * limits.mm_per_pixel) if limits.mm_per_pixel else None,
    }


def _stack_reasons(
    stack: Stack, measured: Mapping[str, Any], limits: Limits, pixels: Pixels | None
) -> list[Reason]:
    if not len(stack.anodes) or not len(stack.cathodes):
        return [Reason(PLAIN_DOUBTS["unmeasured_stack"])]
    reasons = []
    oddities = stack.oddities()
    # A stack with a fault is paired by a guess at where that lies, so a shift there proves nothing.
    if pixels is not None and not oddities and abs(row_shift(stack, pixels)) > WRONG_SHIFT:
        reasons.append(Reason(PLAIN_DOUBTS["rows_shifted"], stack.anodes[[0, -1]]))
    if limits.anodes is not None and len(stack.anodes) != limits.anodes:
        miscount = Message(
            "anode_count",
            "Anodes: {found}, where {expected} are expected.",
            found=len(stack.anodes),
            expected=limits.anodes,
        )
        reasons.append(Reason(miscount))
    for rule in dict.fromkeys(oddity.type for oddity in oddities):
        reasons.append(structure_fault(rule, [oddity.at for oddity in oddities if oddity.type == rule]))
    return reasons + _overhang_faults(stack, measured[f"overhangs_{limits.overhang_unit}"], limits)


def _overhang_faults(stack: Stack, reported: Any, limits: Limits) -> list[Reason]:
    # Judged as reported, so that a figure shown equal to its limit passes.
    overhangs = np.array(reported, np.float64).reshape(-1, 2)
    faults = []
    for limit, sign in ((limits.min_overhang, -1), (limits.max_overhang, 1)):
        if limit is None:
            continue
        beyond = sign * (overhangs - limit) > 0
        if beyond.any():
            cathodes = np.flatnonzero(beyond.any(1))
            message = Message(
                "short_overhang" if sign < 0 else "long_overhang",
                "Overhang below {limit:g} {unit} at cathode {numbers} (worst: {worst:g} {unit})."
                if sign < 0
                else "Overhang above {limit:g} {unit} at cathode {numbers} (worst: {worst:g} {unit}).",
                limit=limit,
                unit=limits.overhang_unit,
                numbers=cathodes + 1,
                worst=sign * (sign * overhangs[beyond]).max(),
            )
            faults.append(Reason(message, stack.cathodes[cathodes]))
    return faults


def _cathode_rows(result: Mapping[str, Any]) -> list[list[Any]]:
    lines = []
    for stack_number, stack in enumerate(result["stacks"], 1):
        millimetres = stack["overhangs_mm"] or [[None, None]] * stack["cathode_count"]
        rows = zip(stack[CATHODE], stack["overhangs_px"], millimetres, strict=True)
        lines += [[number, *point, *px, *mm, stack_number] for number, (point, px, mm) in enumerate(rows, 1)]
    return lines


INSPECTOR = Inspector(
    _measure_stacks,
    limits=("mm_per_pixel", "anodes", "min_overhang", "max_overhang", "overhang_unit", "ignored_rules"),
    totals=("anode_count", "cathode_count"),
    columns=("cathode", "x", "y", "before_px", "after_px", "before_mm", "after_mm", "stack"),
    parts=_cathode_rows,
)
