"""The image attributes that are suggested to annotators."""

from labeling.geometry.zones import Zone
from labeling.kinds.endpoints import INTERFERENCE
from labeling.shapes import Coordinates
from labeling.simulation.products import SHOTS

LIKELY = 0.5


def suggested_attributes(zone: Zone, frame: Coordinates) -> frozenset[str]:
    if not zone.attributes:
        return frozenset()
    present = {key for key, chance in zone.attributes.items() if chance >= LIKELY}
    share = zone.size[1] / (abs(zone.axes[1]) @ frame)
    shot = next((name for name, (least, _) in SHOTS.items() if share >= least), "long")
    clarity = "blur" if "blur" in present else "clear"
    return frozenset({shot, clarity, *(present.intersection(INTERFERENCE) or {"P"})})
