"""The decoder's costs: for each term, a curve through a few knots. `starter.fitting` fits their heights."""

from collections.abc import Mapping, Sequence

# Term -> the cost at each of its knots, as a log of odds against.
Costs = Mapping[str, Sequence[float]]

# For each term, its knots and the costs that fitting starts from. Lengths are in pitches.
_CURVES: dict[str, tuple[tuple[float, ...], tuple[float, ...]]] = {
    # A peak, by its logit.
    "anode": ((-3, -1.5, 0, 1.5, 3, 7), (2.8, 1.5, 0.2, -1.7, -3.6, -7.0)),
    "cathode": ((-3, -1.5, 0, 1.5, 3, 7), (2.8, 1.5, 0.2, -1.7, -3.6, -7.0)),
    # The step from a plate to the next one, of the other polarity; and what is added at the stack's ends.
    "interleave": ((-0.3, 0, 0.25, 0.5, 0.8, 1.2, 2, 6), (3.5, 1.8, 0.4, 0.0, 0.3, 1.3, 4.5, 12.0)),
    "outer_step": ((-0.3, 0, 0.5, 1.2, 2, 6), (0.0, -0.5, 0.0, -1.0, -1.5, 0.0)),
    "outer_cathode": ((0,), (4.0,)),
    # The step between two plates of one polarity with nothing between them.
    "no_cathode": ((0.35, 0.7, 1, 1.5, 6), (8.0, 5.0, 3.0, 3.5, 14.0)),
    "no_anode": ((0.35, 0.7, 1, 1.5, 6), (8.0, 5.0, 3.0, 3.5, 14.0)),
    # How plainly the picture shows the gap that such a missing plate must leave.
    "anode_gap": ((0, 0.15, 0.4), (3.0, 0.5, -2.0)),
    "cathode_gap": ((0, 0.15, 0.4), (2.0, 0.0, -2.0)),
    # The step between two plates of one polarity that hold one of the other.
    "anode_step": ((0.1, 0.3, 0.5, 0.75, 1.3, 2, 6), (6.0, 1.5, 0.7, 0.0, 0.0, 0.5, 2.0)),
    "cathode_step": ((0.1, 0.4, 0.7, 1, 1.3, 2, 6), (8.0, 3.0, 0.5, 0.0, 0.3, 1.5, 2.0)),
    # The jump along the plates between such neighbours. Small at first, as a short plate is a real defect.
    "anode_jump": ((0, 0.7, 2, 5, 20), (0.0, 0.0, 0.45, 1.0, 3.5)),
    "cathode_jump": ((0, 0.7, 2, 5, 20), (0.0, 0.0, 0.45, 1.0, 3.5)),
}
KNOTS = {term: knots for term, (knots, _) in _CURVES.items()}
UNFITTED: Costs = {term: costs for term, (_, costs) in _CURVES.items()}
