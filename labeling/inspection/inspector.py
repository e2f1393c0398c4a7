"""What a project kind supplies so that its images can be measured and judged."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from labeling.imaging.pixels import Pixels
from labeling.inspection.limits import Setup
from labeling.inspection.reasons import Reason
from labeling.prediction import Prediction
from labeling.shapes import DECIMALS, Coordinates

Findings = tuple[dict[str, Any], list[Reason]]


@dataclass(frozen=True)
class Inspector:
    measure: Callable[[Prediction, Setup, Pixels | None], Findings]
    # The fields of `Limits` that it reads.
    limits: tuple[str, ...]
    # For spreadsheets: the measurements of the whole image, then the columns and rows of its parts.
    totals: tuple[str, ...]
    columns: tuple[str, ...]
    parts: Callable[[Mapping[str, Any]], list[list[Any]]]


def listed(values: Coordinates) -> list[Any]:
    """Nested lists for JSON, which has null but no NaN."""
    rounded = values.astype(np.float64).round(DECIMALS)
    return np.where(np.isnan(rounded), np.array(None), rounded).tolist()
