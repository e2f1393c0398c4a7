"""The endpoints predictor around exported networks."""

from collections.abc import Mapping
from typing import Any

from mlworker.mdcnext.predict.calibration import Calibration
from mlworker.mdcnext.predict.predictor import EndpointPredictor


def predictor_of(networks: Mapping[str, Any], settings: Mapping[str, Any]) -> EndpointPredictor:
    return EndpointPredictor(
        networks["points"],
        lambda view: networks["locator"](view[None])[0][0],
        settings["locator"],
        Calibration(**settings["calibration"]),
        settings["decoder"],
    )
