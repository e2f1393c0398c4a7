"""The defects predictor around an exported network."""

from collections.abc import Mapping
from typing import Any

from mlworker.eafnet.detector import Detector, DetectorConfig


def predictor_of(networks: Mapping[str, Any], settings: Mapping[str, Any]) -> Detector:
    return Detector(networks["boxes"], DetectorConfig.from_metadata(settings), settings["tta"])
