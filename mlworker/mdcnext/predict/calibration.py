"""What a model file holds beside its weights. `starter.fitting` works these out on simulated frames."""

from dataclasses import dataclass, field

from mlworker.mdcnext.predict.costs import UNFITTED, Costs


@dataclass(frozen=True)
class Calibration:
    costs: Costs = field(default_factory=lambda: UNFITTED)
    # The uncertainty up to which the counts can be relied on. None for a model that has shown no skill.
    threshold: float | None = None
