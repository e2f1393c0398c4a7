"""What images are inspected with: a model, and the limits of a project or of one of its products."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from labeling.errors import InputError
from labeling.inspection.reasons import RULES

UNITS = ("px", "mm")


@dataclass(frozen=True)
class Limits:
    """What a sound part looks like. None sets no limit."""

    mm_per_pixel: float | None = None
    anodes: int | None = None
    min_overhang: float = 0.0
    max_overhang: float | None = None
    overhang_unit: str = "px"
    max_defects: int = 0
    ignored_rules: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if unknown := set(self.ignored_rules) - set(RULES):
            raise InputError(
                "unknown_rule",
                "There is no rule {rule}. Choose from {rules}.",
                rule=min(unknown),
                rules=RULES,
            )
        object.__setattr__(self, "ignored_rules", tuple(rule for rule in RULES if rule in self.ignored_rules))
        if self.mm_per_pixel is not None and not 0 < self.mm_per_pixel < math.inf:
            raise InputError("bad_scale", "Millimetres per pixel must be a number above 0.")
        if self.anodes is not None and self.anodes < 2:
            raise InputError("too_few_anodes", "A cell has at least 2 anodes.")
        if self.overhang_unit not in UNITS:
            raise InputError("bad_unit", "Overhang limits are in px or mm.")
        if self.overhang_unit == "mm" and self.mm_per_pixel is None:
            raise InputError("needs_scale", "Overhang limits in millimetres need the millimetres per pixel.")
        if not all(math.isfinite(limit or 0) for limit in (self.min_overhang, self.max_overhang)):
            raise InputError("infinite_limit", "Overhang limits must be finite numbers.")
        if self.max_overhang is not None and self.max_overhang < self.min_overhang:
            raise InputError("crossed_limits", "The longest allowed overhang is below the shortest.")
        if self.max_defects < 0:
            raise InputError("negative_limit", "The number of defects allowed cannot be negative.")


@dataclass(frozen=True)
class Product:
    name: str
    # A frame with this text in its name is of this product.
    name_contains: str
    limits: Limits


@dataclass(frozen=True)
class Setup:
    """The model and the settings that images are inspected with."""

    kind: str
    limits: Limits = Limits()
    # None is the starter.
    weights: Path | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    threshold: float | None = None
    # Key -> name of the classes to report. None reports all, by key.
    classes: Mapping[str, str] | None = None
    model_name: str = "Starter"
    has_skill: bool = True
    products: tuple[Product, ...] = ()
    # The product whose limits are in `limits`.
    product: str = ""

    def for_frame(self, name: str, product: str = "") -> "Setup":
        """With the limits of the product that is asked for, or else of the one that the name fits best."""
        if product := product or self.product:
            fitting = [known for known in self.products if known.name.casefold() == product.casefold()]
            if not fitting:
                raise InputError("unknown_product", "There is no product named {name}.", name=product)
        else:
            named = [known for known in self.products if known.name_contains]
            fitting = [known for known in named if known.name_contains.casefold() in name.casefold()]
        best = max(fitting, key=lambda known: len(known.name_contains), default=None)
        return replace(self, limits=best.limits, product=best.name) if best else self
