"""How a project turns answers into gold."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Policy:
    experts: int = 3
    # With no voters, disagreement goes straight to an admin and a refinement stands unchecked.
    voters: int = 3
    max_depth: int = 2
    max_rounds: int = 2
    # Points agree within these shares of the plate pitch, or within the floor in pixels.
    across_tolerance: float = 0.3
    along_tolerance: float = 0.6
    # Box edges agree within this share of the box's size, or within the floor.
    box_tolerance: float = 0.2
    tolerance_floor_px: float = 2.0
    # The share of images labeled from nothing although a prediction exists.
    audit_share: float = 0.1
    # The share of tasks that are known gold, to check the annotator.
    check_share: float = 0.0
    lease_minutes: int = 30


PRESETS = {
    "paper": Policy(),
    "small_team": Policy(experts=2, voters=1, max_depth=1),
    "one_person": Policy(experts=1, voters=0, max_depth=1),
}
